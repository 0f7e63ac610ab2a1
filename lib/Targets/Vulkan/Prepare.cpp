// Fits kernels to Vulkan, while they still have memrefs and launches.

#include "heddle/Analysis/Polling.h"
#include "heddle/Targets/Vulkan/Passes.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PREPAREFORVULKAN
#define GEN_PASS_DEF_LOWERVULKANATOMICS
#define GEN_PASS_DEF_FLATTENFORVULKAN
#include "heddle/Targets/Vulkan/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static LogicalResult verifyKernel(gpu::GPUFuncOp kernel,
                                  const VulkanTraits &traits) {
  if (int64_t threads = BlockSize::of(kernel).threads();
      threads > traits.maxThreads)
    return kernel.emitError()
           << "the block has " << threads
           << " threads, and the Vulkan device takes " << traits.maxThreads;
  for (Type type : kernel.getArgumentTypes())
    if (!isScalar(getElementTypeOrSelf(getElementTypeOrSelf(type))) ||
        isa<UnrankedMemRefType>(type) ||
        (isa<ShapedType>(type) &&
         isa<LLVM::LLVMPointerType>(getElementTypeOrSelf(type))))
      return kernel.emitError() << "Vulkan cannot take an argument of " << type;
  for (auto loop : collect<scf::WhileOp>(kernel))
    if (isPollingLoop(loop))
      return loop.emitError("this loop may wait for another thread, which "
                            "Vulkan need not run meanwhile");
  // The runtime translates only the addresses that a launch passes.
  if (Operation *op = findOp(kernel, [](Operation *op) {
        auto load = dyn_cast<LLVM::LoadOp>(op);
        return isa<LLVM::IntToPtrOp, memref::ExtractAlignedPointerAsIndexOp>(
                   op) ||
               (load && isa<LLVM::LLVMPointerType>(load.getType()));
      }))
    return op->emitError("Vulkan cannot run this op, since its addresses "
                         "differ from the host's");
  return success();
}

static void noteDynamicBytes(gpu::GPUFuncOp kernel,
                             ArrayRef<gpu::LaunchFuncOp> launches) {
  constexpr int64_t kUnknown = INT32_MAX;
  int64_t most = launches.empty() ? kUnknown : 0;
  for (gpu::LaunchFuncOp launch : launches)
    if (Value bytes = launch.getDynamicSharedMemorySize())
      most = std::max(most, getConstantIntValue(bytes).value_or(kUnknown));
  kernel->setAttr(kDynamicBytesAttr, Builder(kernel).getI64IntegerAttr(most));
}

static void giveGlobalsToHost(gpu::GPUModuleOp device) {
  // Each thread has a copy of a smaller one.
  constexpr int64_t kMaxConstantBytes = 1024;
  SymbolTableCollection tables;
  SymbolUserMap users(tables, device);
  for (auto global : device.getOps<memref::GlobalOp>()) {
    if (isWorkgroupMemory(global.getType()) ||
        (isa_and_present<DenseElementsAttr>(global.getConstantInitValue()) &&
         getStaticBytes(global.getType()) <= kMaxConstantBytes))
      continue;
    if (!global->hasAttr(kHostGlobalAttr)) {
      auto name = StringAttr::get(device.getContext(),
                                  device.getName() + "::" + global.getName());
      users.replaceAllUsesWith(global, name);
      global.setName(name);
    }
    global->setAttr(kHostGlobalAttr, UnitAttr::get(device.getContext()));
    global.setConstant(false);
  }
}

namespace {
struct PrepareForVulkanPass
    : heddle::impl::PrepareForVulkanBase<PrepareForVulkanPass> {
  using Base::Base;

  void runOnOperation() override {
    VulkanTraits device(traits);
    for (auto &[kernel, launches] : findLaunches(getOperation())) {
      if (failed(verifyKernel(kernel, device)))
        return signalPassFailure();
      noteDynamicBytes(kernel, launches);
    }
    llvm::for_each(getOperation().getOps<gpu::GPUModuleOp>(),
                   giveGlobalsToHost);
  }
};

struct LowerVulkanAtomicsPass
    : heddle::impl::LowerVulkanAtomicsBase<LowerVulkanAtomicsPass> {
  using Base::Base;

  void runOnOperation() override {
    bool addsFloats = VulkanTraits(traits).has("shaderBufferFloat32AtomicAdd");
    auto isNative = [&](memref::AtomicRMWOp op) {
      // Workgroup memory may be an array of integers.
      if (op.getKind() == arith::AtomicRMWKind::addf)
        return addsFloats && op.getType().isF32() &&
               !isWorkgroupMemory(op.getMemRefType());
      return getByteSize(op.getType()) >= 4;
    };
    lowerGpuAtomics(getOperation(), {.blockScope = kWorkgroupScope,
                                     .deviceScope = kQueueScope,
                                     .isNative = isNative});
  }
};

struct FlattenForVulkanPass
    : heddle::impl::FlattenForVulkanBase<FlattenForVulkanPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getPipeline().getDependentDialects(registry);
  }

  static OpPassManager getPipeline() {
    OpPassManager pm(gpu::GPUFuncOp::getOperationName());
    pm.addPass(createSimplify());
    pm.addPass(createScalarizeVectors());
    pm.addPass(memref::createExpandStridedMetadataPass());
    pm.addPass(createLowerAffinePass());
    pm.addPass(createFlattenMemRefs({.keepsOthers = true}));
    return pm;
  }

  void runOnOperation() override {
    OpPassManager pipeline = getPipeline();
    for (auto kernel : collect<gpu::GPUFuncOp>(getOperation())) {
      // Those passes say only why.
      ScopedDiagnosticHandler handler(&getContext(), [&](Diagnostic &reason) {
        Diagnostic error(reason.getLocation(), reason.getSeverity());
        error << "Vulkan cannot run kernel '" << getKernelName(kernel).str()
              << "': " << reason.str();
        reason = std::move(error);
        return failure();
      });
      if (failed(runPipeline(pipeline, kernel)))
        return signalPassFailure();
    }
  }
};
} // namespace
