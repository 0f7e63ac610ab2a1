// Gives the entry point the command line's values, and puts out its results.

#include "EntryCall.h"
#include "Literals.h"
#include "heddle/Support/Files.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace heddle;

Error EntryCall::prepare() {
  ArrayRef<std::string> given = options.arguments;
  if (options.seed ? std::ssize(given) > entry.numArguments
                   : std::ssize(given) != entry.numArguments)
    return createStringError(formatv("'{}' takes {} arguments, and has {}; "
                                     "give each with --arg, or fill the "
                                     "rest with --seed",
                                     entry.name, entry.numArguments,
                                     given.size()));
  SmallVector<HeddleValue, 0> values;
  for (auto [position, type] :
       enumerate(ArrayRef(entry.parameters, entry.numArguments))) {
    StringRef text =
        position < given.size() ? StringRef(given[position]) : "random";
    Expected<Array> array =
        makeValue(text, type, options.seed.value_or(0) ^ position << 32);
    if (!array)
      return createStringError(formatv("argument {}, a {}, cannot be '{}': {}",
                                       position, type.type, text,
                                       toString(array.takeError())));
    HeddleValue &value = values.emplace_back(array->value);
    if (type.rank == abi::Parameter::kScalar && value.rank == 0 &&
        getNumber(value.element) != abi::Number::Complex)
      value = loadScalar(value.element, value.data);
    arguments.push_back(std::move(*array));
  }
  if (Error error = frame.bind(values))
    return error;
  // Now, so that a long run is not lost.
  if (!options.savePath.empty())
    if (std::error_code error = sys::fs::create_directories(options.savePath))
      return createFileError(options.savePath, error);
  return Error::success();
}

Error EntryCall::putOut(const Twine &name, const HeddleValue &value,
                        bool isLabelled) {
  bool isScalar = value.rank == HeddleScalar;
  Expected<Array> array =
      isScalar ? Array::create(value.element, {}) : Array::copy(value);
  if (!array)
    return array.takeError();
  if (isScalar)
    storeScalar(value, value.element, array->at(0));
  if (!options.savePath.empty())
    return writeFile((options.savePath + "/" + name + ".npy").str(),
                     printNpy(*array));
  if (isLabelled)
    outs() << name << " =\n";
  // As mlir-runner prints it.
  if (isScalar && isReal(value.element))
    outs() << format("%e", value.real);
  else
    printArray(*array, outs());
  outs() << "\n";
  return Error::success();
}

Error EntryCall::conclude() {
  for (int64_t position : seq(entry.numResults)) {
    HeddleValue result = frame.getResult(position);
    Error error =
        putOut("result" + Twine(position), result, /*isLabelled=*/false);
    std::free(result.allocation);
    if (error)
      return error;
  }
  for (auto [position, argument] : enumerate(arguments))
    if (const abi::Parameter &type = entry.parameters[position];
        type.rank != abi::Parameter::kScalar &&
        (options.printsArguments || !options.savePath.empty()))
      if (Error error = putOut("arg" + Twine(position), argument.value,
                               /*isLabelled=*/true))
        return error;
  return Error::success();
}
