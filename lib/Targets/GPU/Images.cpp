// Puts GPU code where the runtime finds it.

#include "heddle/Targets/GPU/CodeGen.h"

using namespace mlir;
using namespace heddle;

static int64_t getFlags(Operation *kernel) {
  return kernel->getAttrOfType<IntegerAttr>(kFlagsAttr).getInt();
}

LLVM::GlobalOp heddle::findDescriptor(const SymbolTable &host,
                                      Operation *kernel) {
  return host.lookup<LLVM::GlobalOp>(
      getDescriptorName(SymbolTable::getSymbolName(kernel->getParentOp()),
                        SymbolTable::getSymbolName(kernel)));
}

void heddle::defineImage(const SymbolTable &host, ArrayRef<Operation *> kernels,
                         StringRef code, StringRef messages) {
  if (kernels.empty())
    return;
  int64_t flags = 0;
  std::string symbols;
  for (Operation *kernel : kernels) {
    flags |= getFlags(kernel);
    symbols += SymbolTable::getSymbolName(kernel).str() + " ";
  }
  CodeBuilder at(kernels.front()->getParentOp());
  auto image = at.make<LLVM::GlobalOp>(
      at.getI8Type(), /*isConstant=*/false, LLVM::Linkage::External,
      "heddle.image." + SymbolTable::getSymbolName(kernels.front()).str(),
      Attribute());
  defineStruct(image, at.getLoc(), [&](CodeBuilder &b) {
    return Values{b.string(code), b.i64(std::ssize(code)), b.i64(flags),
                  b.string(symbols), b.string(messages)};
  });
  for (Operation *kernel : kernels)
    defineStruct(findDescriptor(host, kernel), kernel->getLoc(),
                 [&](CodeBuilder &b) {
                   Value zero = b.i64(0);
                   return Values{b.zero(b.pointerType()),
                                 b.string(getKernelName(kernel)),
                                 b.where(),
                                 b.i64(getFlags(kernel)),
                                 zero,
                                 zero,
                                 zero,
                                 b.make<LLVM::AddressOfOp>(image),
                                 b.string(SymbolTable::getSymbolName(kernel)),
                                 zero};
                 });
}

LogicalResult heddle::embedDeviceModule(
    ModuleOp host, function_ref<FailureOr<std::string>(ModuleOp)> generate) {
  SymbolTable symbols(host);
  ModuleOp device = getDeviceModule(host);
  // The driver would compile a version that no launch picks.
  SmallVector<Operation *> kernels;
  for (auto function : collect<LLVM::LLVMFuncOp>(device)) {
    if (findDescriptor(symbols, function))
      kernels.push_back(function);
    else if (function->hasAttr(kFlagsAttr))
      function.erase();
  }
  std::optional<std::string> code = generate(device);
  if (!code)
    return failure();
  defineImage(symbols, kernels, *code);
  device.erase();
  return success();
}
