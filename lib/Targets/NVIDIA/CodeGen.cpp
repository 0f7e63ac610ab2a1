// Turns a module of NVVM kernels into LLVM IR or PTX.

#include "heddle/Targets/NVIDIA/CodeGen.h"
#include "heddle/Targets/GPU/CodeGen.h"
#include "heddle/Targets/NVIDIA/Passes.h"
#include "heddle/Targets/NVIDIA/Toolkit.h"

#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace heddle {
#define GEN_PASS_DEF_EMBEDPTX
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static LogicalResult linkLibdevice(ModuleOp source, llvm::Module &module) {
  Operation *use = findLibraryCall(source, "__nv_");
  if (!use)
    return success();
  // Its functions ask for these; the default would round square roots loosely.
  module.addModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", 0U);
  module.addModuleFlag(llvm::Module::Override, "nvvm-reflect-prec-sqrt", 1U);
  llvm::Expected<std::string> path = findLibdevice();
  if (llvm::Error error = path ? linkBitcode(module, *path) : path.takeError())
    return use->emitError()
           << "this op has no exact instruction, and needs NVIDIA's libdevice: "
           << toString(std::move(error));
  return success();
}

static void noteMovedBytes(ModuleOp source, llvm::Module &module) {
  for (auto kernel : source.getOps<LLVM::LLVMFuncOp>())
    if (auto bytes = kernel->getAttrOfType<IntegerAttr>(kMovedBytesAttr))
      module.appendModuleInlineAsm(("// Launch " + kernel.getName() + " with " +
                                    Twine(bytes.getInt()) +
                                    " more bytes of dynamic shared memory.")
                                       .str());
}

FailureOr<std::string> heddle::generatePtx(ModuleOp source,
                                           const Architecture &arch,
                                           llvm::CodeGenOptLevel level,
                                           bool stopsAtLLVM) {
  // Some ops have no intrinsic, and become inline assembly.
  RewritePatternSet patterns(source.getContext());
  populateNVVMToLLVMConversionPatterns(patterns);
  walkAndApplyPatterns(source, std::move(patterns));
  return generateDeviceCode(
      source, *arch.createTargetMachine(level),
      [&](llvm::Module &module) {
        noteMovedBytes(source, module);
        return linkLibdevice(source, module);
      },
      stopsAtLLVM ? std::nullopt
                  : std::optional(llvm::CodeGenFileType::AssemblyFile));
}

namespace {
struct EmbedPtxPass : heddle::impl::EmbedPtxBase<EmbedPtxPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(embedDeviceModule(getOperation(), [&](ModuleOp device) {
          return generatePtx(
              device, Architecture(arch),
              static_cast<llvm::CodeGenOptLevel>(optLevel.getValue()));
        })))
      signalPassFailure();
  }
};
} // namespace
