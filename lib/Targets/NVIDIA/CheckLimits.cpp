// Refuses the launches and NVVM ops that an architecture cannot run.

#include "heddle/Runtime/Abi.h"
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

static LogicalResult verifyDeviceOp(Operation *op, const Architecture &arch) {
  if (op->getName().getStringRef().starts_with("nvvm.wgmma") &&
      arch.name != "sm_90a")
    return op->emitError() << "'" << op->getName() << "' needs sm_90a, not "
                           << arch.name;
  if (isNvvmOp(op) && getLeastArchitecture(op) > arch.number)
    return op->emitError() << "'" << op->getName() << "' needs sm_"
                           << getLeastArchitecture(op) << " or later, not "
                           << arch.name;
  return success();
}

namespace {
struct CheckNvidiaLimitsPass
    : heddle::impl::CheckNvidiaLimitsBase<CheckNvidiaLimitsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    Architecture target(arch);
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
        return verifyLaunch(launch, target);
      return verifyDeviceOp(op, target);
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
