// A libFuzzer target for .npy files, and for the lists of --arg.

#include "Driver/Literals.h"

using namespace heddle;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::StringRef text(data, size);
  abi::Parameter type = {
      "", abi::Number::Float, 4, abi::Parameter::kUnranked, nullptr, 1, 0};
  std::optional<Array> array = expectedToOptional(
      text.starts_with("[") ? makeValue(text, type, 0) : parseNpy(text));
  // What is read can be written, and then reads the same.
  if (array && cantFail(parseNpy(printNpy(*array))).bytes != array->bytes)
    std::abort();
  return 0;
}
