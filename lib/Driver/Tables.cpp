// Writes the structs of CallAbi.h into LLVM IR.

#include "Tables.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace heddle;

Constant *TableBuilder::number(int64_t value) const {
  return ConstantInt::getSigned(Type::getInt64Ty(module.getContext()), value);
}

GlobalVariable *TableBuilder::define(Constant *value) const {
  auto *global =
      new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                         GlobalValue::PrivateLinkage, value);
  global->setAlignment(Align(8));
  return global;
}

Constant *TableBuilder::string(StringRef text) const {
  return define(ConstantDataArray::getString(module.getContext(), text));
}

GlobalVariable *TableBuilder::words(ArrayRef<Constant *> fields) const {
  return define(ConstantStruct::getAnon(module.getContext(), fields));
}

Constant *TableBuilder::external(StringRef name) const {
  return module.getOrInsertGlobal(name,
                                  PointerType::get(module.getContext(), 0));
}

/// Defines abi::Function::entry. Upstream's lowering has given the wrapper one
/// parameter for each word of a descriptor.
static Function *addEntry(Module &module, const Callable &callable) {
  Function *wrapper = module.getFunction(callable.wrapper);
  IRBuilder<> b(module.getContext());
  Function *entry =
      Function::Create(FunctionType::get(b.getVoidTy(), b.getPtrTy(), false),
                       GlobalValue::InternalLinkage, "heddle.entry", module);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", entry));
  auto getPlace = [&](size_t position) {
    return b.CreateLoad(
        b.getPtrTy(),
        b.CreateConstGEP1_64(b.getPtrTy(), entry->getArg(0), position));
  };

  SmallVector<Value *> arguments;
  for (size_t position : seq(callable.numArguments)) {
    int64_t rank = callable.parameters[position].rank;
    int64_t numWords = rank == abi::Parameter::kScalar     ? 1
                       : rank == abi::Parameter::kUnranked ? 2
                                                           : 3 + 2 * rank;
    Value *place = getPlace(position);
    for (int64_t word : seq(numWords))
      arguments.push_back(
          b.CreateLoad(wrapper->getArg(arguments.size())->getType(),
                       b.CreateConstGEP1_64(b.getInt64Ty(), place, word)));
  }
  Value *results = b.CreateCall(wrapper, arguments);
  size_t numResults = callable.parameters.size() - callable.numArguments;
  for (size_t position : seq(numResults)) {
    Value *result =
        numResults == 1 ? results : b.CreateExtractValue(results, position);
    if (result->getType()->isIntegerTy(1))
      result = b.CreateZExt(result, b.getInt8Ty());
    b.CreateStore(result, getPlace(callable.numArguments + position));
  }
  b.CreateRetVoid();
  return entry;
}

void heddle::addFunctionTable(Module &module, const Interface &interface,
                              StringRef name) {
  TableBuilder b(module);
  SmallVector<Constant *> functions;
  for (const Callable &callable : interface.callables) {
    SmallVector<Constant *> parameters;
    for (const Parameter &parameter : callable.parameters)
      parameters.append(
          {b.string(parameter.type), b.number(to_underlying(parameter.number)),
           b.number(parameter.elementBytes), b.number(parameter.rank),
           b.words(
               map_to_vector(parameter.fields,
                             [&](int64_t field) { return b.number(field); })),
           b.number(parameter.isDense), b.number(parameter.isWritten)});
    auto numArguments = static_cast<int64_t>(callable.numArguments);
    functions.append(
        {b.string(callable.name), b.string(callable.where),
         callable.wrapper.empty() ? b.number(0) : addEntry(module, callable),
         b.number(numArguments),
         b.number(std::ssize(callable.parameters) - numArguments),
         b.words(parameters), b.number(callable.isKernel)});
  }
  GlobalVariable *table =
      b.words({b.number(std::ssize(interface.callables)), b.words(functions),
               b.number(interface.hasVariables)});
  table->setName(name);
  table->setLinkage(GlobalValue::ExternalLinkage);
}

std::vector<std::string> heddle::importSleef(Module &module) {
  std::vector<std::string> names;
  for (Function &function : make_early_inc_range(module)) {
    if (!function.isDeclaration() ||
        !function.getName().ltrim('\1').starts_with("Sleef_"))
      continue;
    names.push_back(function.getName().ltrim('\1').str());
    function.setName("");
    Constant *pointer = TableBuilder(module).external(names.back());
    for (Use &use : make_early_inc_range(function.uses()))
      if (auto *user = dyn_cast<Instruction>(use.getUser()))
        use.set(IRBuilder<>(user).CreateLoad(function.getType(), pointer));
  }
  return names;
}
