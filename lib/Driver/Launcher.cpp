// Writes the functions that a built file is entered by.

#include "Launcher.h"
#include "CodeGen.h"
#include "Libraries.h"
#include "Tables.h"

#include "llvm/IR/IRBuilder.h"

#include <set>

using namespace llvm;
using namespace heddle;
using abi::Number;

/// Defines the abi::Binary.
static Expected<Constant *> defineBinary(Module &module,
                                         ArrayRef<Variant> variants) {
  TableBuilder b(module);
  SmallVector<Constant *> entries, imports;
  std::set<std::string> names;
  for (const Variant &variant : variants) {
    entries.append({b.string(getTargetName(variant.backend)),
                    b.string(variant.arch), b.external(variant.table)});
    names.insert_range(variant.imports);
  }
  for (const std::string &name : names) {
    auto *pointer = cast<GlobalVariable>(b.external(name));
    pointer->setInitializer(Constant::getNullValue(pointer->getValueType()));
    imports.append({b.string(name), pointer});
  }
  std::string path = getPartPath("libsleef.so.3");
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  StringRef library = names.empty() ? "" : (*file)->getBuffer();
  GlobalVariable *binary =
      b.words({b.number(std::ssize(variants)), b.words(entries),
               b.number(std::ssize(names)), b.words(imports), b.string(library),
               b.number(std::ssize(library)), b.number(0)});
  binary->setConstant(false);
  return binary;
}

namespace {
class StubBuilder : IRBuilder<> {
public:
  StubBuilder(Module &module, Constant *binary)
      : IRBuilder(module.getContext()), module(module), binary(binary) {}

  void addMain() {
    start("main", getInt32Ty(), {});
    CreateRet(call("heddleRunBinary", getInt32Ty(), binary));
  }

  /// The function of the header.
  void addChecked(const CFunction &function) {
    const Callable &callable = function.callable;
    SmallVector<Type *> types(callable.parameters.size(), getPtrTy());
    for (size_t position : seq(callable.numArguments))
      if (!callable.parameters[position].isMemRef())
        types[position] =
            getType(callable.parameters[position], /*hasHalves=*/false);
    SmallVector<Value *> places = start(function.name, getPtrTy(), types);
    for (size_t position : seq(callable.numArguments)) {
      const Parameter &type = callable.parameters[position];
      if (function.isBare(position))
        places[position] = describe(places[position], type.fields);
      else if (!type.isMemRef())
        places[position] = spill(places[position]);
    }
    CreateRet(invoke(function, places));
  }

  /// Upstream's form, in which an error ends the process.
  void addCInterface(const CFunction &function) {
    ArrayRef<Parameter> all = function.callable.parameters;
    ArrayRef<Parameter> results =
        all.drop_front(function.callable.numArguments);
    auto *packed = StructType::get(
        getContext(), map_to_vector(results, [&](const Parameter &type) {
          return getType(type, /*hasHalves=*/true);
        }));
    bool isDirect = results.size() == 1 && !results[0].isMemRef();
    bool hasPlace = !results.empty() && !isDirect;
    SmallVector<Type *> types(hasPlace, getPtrTy());
    for (const Parameter &type : all.drop_back(results.size()))
      types.push_back(type.isMemRef() ? getPtrTy()
                                      : getType(type, /*hasHalves=*/true));
    SmallVector<Value *> given =
        start("_mlir_ciface_" + function.callable.name,
              isDirect ? packed->getElementType(0) : getVoidTy(), types);
    SmallVector<Value *> places;
    for (auto [value, type] : zip(drop_begin(given, hasPlace), all))
      places.push_back(type.isMemRef() ? value : spill(value));
    Value *place = hasPlace ? given[0] : CreateAlloca(packed);
    for (unsigned position : seq<unsigned>(results.size()))
      places.push_back(CreateStructGEP(packed, place, position));
    call("heddleExitOnError", getVoidTy(), invoke(function, places));
    CreateRet(isDirect ? CreateLoad(packed->getElementType(0), place)
                       : nullptr);
  }

  std::vector<std::string> symbols;

private:
  /// Without `hasHalves`, a 16-bit float is its bits.
  Type *getType(const Parameter &type, bool hasHalves) {
    if (type.isMemRef())
      return ArrayType::get(getInt64Ty(), 3 + 2 * type.rank);
    if (type.number == Number::Float && type.elementBytes > 2)
      return type.elementBytes == 4 ? getFloatTy() : getDoubleTy();
    if (hasHalves && is_contained({Number::Float, Number::BFloat}, type.number))
      return type.number == Number::Float ? getHalfTy() : getBFloatTy();
    return getIntNTy(8 * type.elementBytes);
  }

  /// Returns the new function's arguments.
  SmallVector<Value *> start(const std::string &name, Type *result,
                             ArrayRef<Type *> parameters) {
    symbols.push_back(name);
    Function *function =
        Function::Create(FunctionType::get(result, parameters, false),
                         GlobalValue::ExternalLinkage, name, module);
    SetInsertPoint(BasicBlock::Create(getContext(), "", function));
    return SmallVector<Value *>(make_pointer_range(function->args()));
  }

  Value *call(StringRef name, Type *result, ArrayRef<Value *> arguments) {
    auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
    return CreateCall(module.getOrInsertFunction(
                          name, FunctionType::get(result, types, false)),
                      arguments);
  }

  /// The address of consecutive 64-bit fields.
  Value *spill(ArrayRef<Value *> fields) {
    Value *slot = CreateAlloca(getInt64Ty(), getInt64(fields.size()));
    for (auto [position, field] : enumerate(fields))
      CreateStore(field, CreateConstGEP1_64(getInt64Ty(), slot, position));
    return slot;
  }

  Value *describe(Value *pointer, ArrayRef<int64_t> fields) {
    SmallVector<Value *> words = {getInt64(0), pointer};
    for (int64_t field : fields)
      words.push_back(getInt64(field));
    return spill(words);
  }

  Value *invoke(const CFunction &function, ArrayRef<Value *> places) {
    return call("heddleInvokeBinary", getPtrTy(),
                {binary, getInt64(function.index), spill(places)});
  }

  Module &module;
  Constant *binary;
};
} // namespace

Expected<Launcher> heddle::compileLauncher(ArrayRef<Variant> variants,
                                           ArrayRef<CFunction> functions,
                                           const BuildOptions &options) {
  LLVMContext context;
  Module module("launcher", context);
  Expected<Constant *> binary = defineBinary(module, variants);
  if (!binary)
    return binary.takeError();
  StubBuilder b(module, *binary);
  if (options.artifact == Artifact::Executable)
    b.addMain();
  for (const CFunction &function : functions) {
    const Callable &callable = function.callable;
    if (callable.wrapper.empty())
      continue;
    b.addChecked(function);
    if (!callable.isKernel &&
        (callable.hasCInterface || options.pipeline.cWrappers))
      b.addCInterface(function);
  }
  Machine machine = cantFail(Machine::get(Machine::getLevels().back()));
  return Launcher{generateCode(module, machine, CodeGenOptLevel::Less),
                  std::move(b.symbols)};
}
