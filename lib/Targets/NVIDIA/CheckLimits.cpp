// Refuses what the CPU can run and an NVIDIA GPU cannot.

#include "heddle/Analysis/Polling.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/KernelAbi.h"
#include "heddle/Targets/NVIDIA/Architecture.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_CHECKNVIDIALIMITS
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool exceeds(Value size, int64_t limit) {
  return getConstantIntValue(size).value_or(0) > limit;
}

static LogicalResult verifyLaunch(gpu::LaunchFuncOp launch,
                                  const Architecture &arch) {
  gpu::KernelDim3 grid = launch.getGridSizeOperandValues();
  if (exceeds(grid.y, abi::kMaxGpuGridYZ) ||
      exceeds(grid.z, abi::kMaxGpuGridYZ))
    return launch.emitError() << "on a GPU, a grid's y and z must be at most "
                              << abi::kMaxGpuGridYZ;
  if (exceeds(launch.getBlockSizeZ(), abi::kMaxGpuBlockZ))
    return launch.emitError()
           << "on a GPU, a block's z must be at most " << abi::kMaxGpuBlockZ;
  if (launch.hasClusterSize() && !arch.hasClusters())
    return launch.emitError()
           << "clusters need sm_90 or later, not " << arch.name;
  return success();
}

static bool isSuppliedByDriver(StringRef name) {
  return name == "malloc" || name == "free" || name.starts_with("llvm.");
}

/// The first architecture that has the NVVM op.
static int getLeastArchitecture(Operation *op) {
  if (auto product = dyn_cast<NVVM::MmaOp>(op)) {
    Type word = product.getOperandA().front().getType();
    bool isOld = isa<VectorType>(word)
                     ? product.getShape().getK() <= 8
                     : word.isInteger() && product.getShape().getM() == 8;
    return isOld ? 75 : 80;
  }
  StringRef name = op->getName().getStringRef().split('.').second;
  auto startsWith = [&](StringRef prefix) { return name.starts_with(prefix); };
  if (llvm::any_of(ArrayRef<StringRef>{"cluster", "cp.async.bulk", "elect",
                                       "fence.", "mapa", "mbarrier.try_wait",
                                       "setmaxregister", "stmatrix"},
                   startsWith) ||
      name.contains("expect_tx"))
    return 90;
  return llvm::any_of(ArrayRef<StringRef>{"cp.async", "mbarrier", "redux"},
                      startsWith)
             ? 80
             : 75;
}

static LogicalResult verifyDeviceOp(Operation *op, const Architecture &arch,
                                    SymbolTableCollection &symbols) {
  if (op->getName().getStringRef().starts_with("nvvm.wgmma") &&
      arch.name != "sm_90a")
    return op->emitError() << "'" << op->getName() << "' needs sm_90a, not "
                           << arch.name;
  if (isNvvmOp(op) && getLeastArchitecture(op) > arch.number)
    return op->emitError() << "'" << op->getName() << "' needs sm_"
                           << getLeastArchitecture(op) << " or later, not "
                           << arch.name;
  for (Type type : op->getResultTypes())
    if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
        real && real.getWidth() > 64)
      return op->emitError() << "a GPU cannot compute with " << real;
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(op)) {
    KernelAbi abi(kernel, /*barePointers=*/false);
    int64_t bytes =
        KernelAbi::getOffsets(abi.getParameterTypes(kernel.getArgumentTypes()))
            .back();
    if (bytes > KernelAbi::kMaxBytes)
      return op->emitError()
             << "the kernel's arguments take " << bytes
             << " bytes; a GPU's limit is " << KernelAbi::kMaxBytes;
  }
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call ? call.resolveCallableInTable(&symbols) : nullptr);
  if (callee && callee.isExternal() && !isSuppliedByDriver(callee.getName()))
    return op->emitError() << "a GPU cannot call the host's function '"
                           << callee.getName() << "'";
  return success();
}

/// What the CPU always has room for, or always lets finish.
static bool isRisky(Operation *op) {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return isPollingLoop(loop);
  if (auto alloca = dyn_cast<memref::AllocaOp>(op))
    return !alloca.getType().hasStaticShape();
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return !isWorkgroupMemory(alloc.getType());
  return isa<CallOpInterface, LLVM::InlineAsmOp, LLVM::IntToPtrOp>(op);
}

/// Whether `launch` is sure to print no more than a GPU keeps.
static bool printsLittle(gpu::LaunchFuncOp launch, gpu::GPUFuncOp kernel) {
  auto prints = collect<gpu::PrintfOp>(kernel);
  uint64_t calls = prints.size();
  for (gpu::KernelDim3 sizes :
       {launch.getGridSizeOperandValues(), launch.getBlockSizeOperandValues()})
    for (Value size : {sizes.x, sizes.y, sizes.z})
      calls = llvm::SaturatingMultiply<uint64_t>(
          calls, getConstantIntValue(size).value_or(INT64_MAX));
  return prints.empty() ||
         (calls <= abi::kMaxGpuPrints && !launch.getAsyncToken() &&
          llvm::none_of(prints, [](gpu::PrintfOp print) {
            return print->getParentOfType<LoopLikeOpInterface>();
          }));
}

namespace {
struct CheckNvidiaLimitsPass
    : heddle::impl::CheckNvidiaLimitsBase<CheckNvidiaLimitsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    Architecture target(arch);
    SymbolTableCollection symbols;
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
        if (cautious &&
            !printsLittle(launch, symbols.lookupSymbolIn<gpu::GPUFuncOp>(
                                      getOperation(), launch.getKernel())))
          return op->emitError("the launch may print more than a GPU keeps");
        return verifyLaunch(launch, target);
      }
      if (!isOnDevice(op))
        return WalkResult::advance();
      if (cautious && isRisky(op))
        return op->emitError()
               << "'" << op->getName() << "' may need more than a GPU gives it";
      return verifyDeviceOp(op, target, symbols);
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
