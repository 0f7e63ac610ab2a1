// Refuses what the CPU can run and a GPU cannot.

#include "heddle/Analysis/Polling.h"
#include "heddle/Support/KernelAbi.h"
#include "heddle/Targets/GPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_CHECKGPULIMITS
#define GEN_PASS_DEF_REFUSELANEOPS
#include "heddle/Targets/GPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static LogicalResult verifyDeviceOp(Operation *op, bool isNvidia,
                                    SymbolTableCollection &symbols) {
  auto alloc = dyn_cast<memref::AllocOp>(op);
  if (!isNvidia && (isNvvmOp(op) || isa<LLVM::InlineAsmOp>(op) ||
                    (alloc && !isWorkgroupMemory(alloc.getType()))))
    return op->emitError() << "in a kernel, '" << op->getName()
                           << "' needs the CPU or an NVIDIA GPU";
  auto isSupplied = [&](StringRef name) {
    return (isNvidia && (name == "malloc" || name == "free")) ||
           name.starts_with("llvm.");
  };
  for (Type type : op->getResultTypes())
    if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
        real && real.getWidth() > 64)
      return op->emitError() << "a GPU cannot compute with " << real;
  // LLVM would call a library that PTX lacks.
  if (isNvidia &&
      isa<arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp, arith::FPToUIOp>(
          op))
    for (Value value : {op->getOperand(0), Value(op->getResult(0))})
      if (getElementTypeOrSelf(value).getIntOrFloatBitWidth() > 64)
        return op->emitError("an NVIDIA GPU cannot convert between floats and "
                             "integers of over 64 bits");
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(op)) {
    KernelAbi abi(kernel, Convention::Descriptors);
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
  if (callee && callee.isExternal() && !isSupplied(callee.getName()))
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
struct CheckGpuLimitsPass
    : heddle::impl::CheckGpuLimitsBase<CheckGpuLimitsPass> {
  using Base::Base;

  LogicalResult verify(Operation *op, SymbolTableCollection &symbols) {
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
      if (launch.hasClusterSize() && !isNvidia)
        return op->emitError("clusters need the CPU or an NVIDIA GPU");
      if (cautious &&
          !printsLittle(launch, symbols.lookupSymbolIn<gpu::GPUFuncOp>(
                                    getOperation(), launch.getKernel())))
        return op->emitError("the launch may print more than a GPU keeps");
    }
    if (!isOnDevice(op))
      return success();
    if (cautious && isRisky(op))
      return op->emitError()
             << "'" << op->getName() << "' may need more than a GPU gives it";
    return verifyDeviceOp(op, isNvidia, symbols);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    SymbolTableCollection symbols;
    if (findOp(getOperation(),
               [&](Operation *op) { return failed(verify(op, symbols)); }))
      signalPassFailure();
  }
};

struct RefuseLaneOpsPass : heddle::impl::RefuseLaneOpsBase<RefuseLaneOpsPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (Operation *op =
            findOp(getOperation(),
                   llvm::IsaPred<gpu::LaneIdOp, gpu::SubgroupIdOp,
                                 gpu::SubgroupSizeOp, gpu::NumSubgroupsOp,
                                 gpu::SubgroupReduceOp, gpu::ShuffleOp,
                                 gpu::RotateOp, gpu::SubgroupBroadcastOp,
                                 gpu::SubgroupMmaStoreMatrixOp,
                                 gpu::SubgroupMmaExtractThreadLocalOp>)) {
      op->emitError() << "'" << op->getName() << "' may assume 32 lanes";
      signalPassFailure();
    }
  }
};
} // namespace
