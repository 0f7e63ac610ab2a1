// Replaces the NVVM module with its PTX, for the host to launch.

#include "heddle/Support/KernelAbi.h"
#include "heddle/Targets/NVIDIA/CodeGen.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_EMBEDPTX
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static int64_t getFlags(LLVM::LLVMFuncOp kernel) {
  return kernel->getAttrOfType<IntegerAttr>(kFlagsAttr).getInt();
}

/// An abi::Image.
static LLVM::GlobalOp defineImage(ModuleOp device, StringRef ptx,
                                  ArrayRef<LLVM::LLVMFuncOp> kernels) {
  int64_t flags = 0;
  std::string symbols;
  for (LLVM::LLVMFuncOp kernel : kernels) {
    flags |= getFlags(kernel);
    symbols += kernel.getName().str() + " ";
  }
  CodeBuilder at(device);
  auto image = at.make<LLVM::GlobalOp>(at.getI8Type(), /*isConstant=*/false,
                                       LLVM::Linkage::External, "heddle.image",
                                       Attribute());
  defineStruct(image, device.getLoc(), [&](CodeBuilder &b) {
    return Values{b.string(ptx), b.i64(flags), b.string(symbols)};
  });
  return image;
}

namespace {
struct EmbedPtxPass : heddle::impl::EmbedPtxBase<EmbedPtxPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable host(getOperation());
    ModuleOp device = getNvvmModule(getOperation());
    auto findDescriptor = [&](LLVM::LLVMFuncOp kernel) {
      return host.lookup<LLVM::GlobalOp>(
          getDescriptorName(device.getName().value_or(""), kernel.getName()));
    };
    // The driver would compile a version that no launch picks.
    SmallVector<LLVM::LLVMFuncOp> kernels;
    for (auto function : collect<LLVM::LLVMFuncOp>(device)) {
      if (findDescriptor(function))
        kernels.push_back(function);
      else if (function->hasAttr(kFlagsAttr))
        function.erase();
    }
    std::optional<std::string> ptx = generateDeviceCode(
        device, Architecture(arch),
        static_cast<llvm::CodeGenOptLevel>(optLevel.getValue()),
        DeviceCode::PTX);
    if (!ptx)
      return signalPassFailure();

    LLVM::GlobalOp image = defineImage(device, *ptx, kernels);
    for (LLVM::LLVMFuncOp kernel : kernels)
      defineStruct(findDescriptor(kernel), kernel.getLoc(),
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
                                   b.string(kernel.getName())};
                   });
    device.erase();
  }
};
} // namespace
