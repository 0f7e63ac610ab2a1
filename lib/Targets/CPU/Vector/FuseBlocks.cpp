// Runs neighbouring blocks as one wide block, where no thread can tell.

#include "BlockCode.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_FUSEBLOCKS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

template <typename IdOp>
static SmallVector<IdOp> collectX(gpu::GPUFuncOp kernel) {
  return llvm::filter_to_vector(collect<IdOp>(kernel), [](IdOp id) {
    return id.getDimension() == gpu::Dimension::x;
  });
}

/// Whether `op` shows where one block ends and the next begins.
static bool needsOwnBlock(Operation *op) {
  return isa<gpu::BarrierOp, gpu::AllReduceOp, gpu::DynamicSharedMemoryOp,
             BlockBufferOp, ThreadIndexOp, ExternCallOp, CallOpInterface>(op) ||
         isSubgroupOp(op);
}

/// Whether the x ids are only ever used as `block_id * row + thread_id`.
static bool usesOnlyGlobalId(gpu::GPUFuncOp kernel, int64_t row) {
  // How much a value changes if a thread is counted to the next block instead.
  DenseMap<Value, uint64_t> changes;
  for (Value id : collectX<gpu::BlockIdOp>(kernel))
    changes[id] = 1;
  for (Value id : collectX<gpu::ThreadIdOp>(kernel))
    changes[id] = -row;
  return !findOp(kernel, [&](Operation *op) {
    if (llvm::all_of(op->getOperands(),
                     [&](Value v) { return changes.lookup(v) == 0; }))
      return false;
    std::optional<Sum> sum = Sum::of(op);
    if (!sum)
      return true;
    Value result = op->getResult(0);
    for (auto [term, factor] : sum->terms) {
      uint64_t change = changes.lookup(term);
      if (change &&
          getTrackedWidth(term.getType()) < getTrackedWidth(result.getType()))
        return true;
      changes[result] += factor * change;
    }
    return false;
  });
}

/// Loops and transposes gain more from interleaving, which needs known rows.
static bool gainsFromLongerRows(gpu::GPUFuncOp kernel, BlockSize size) {
  return (size.threads() > size.dims[0] ||
          size.dims[0] % abi::kSubgroupSize != 0) &&
         !findOp(kernel, llvm::IsaPred<scf::ForOp, LLVM::AllocaOp>) &&
         llvm::none_of(collectAccesses(kernel), isTransposing);
}

namespace {
struct FuseBlocksPass : heddle::impl::FuseBlocksBase<FuseBlocksPass> {
  void runOnOperation() override {
    gpu::GPUFuncOp kernel = getOperation();
    BlockSize size = BlockSize::of(kernel);
    int32_t row = size.dims[0];
    SmallVector<gpu::BlockIdOp> blockIds = collectX<gpu::BlockIdOp>(kernel);
    // A few blocks are better spread over cores than over lanes.
    auto isOneOfMany = [&](gpu::BlockIdOp id) {
      return id.getUpperBound()
          .value_or(APInt::getMaxValue(64))
          .uge(llvm::divideCeilSigned(4 * abi::kSubgroupSize, size.threads()));
    };
    if (!size.threads() || 2 * row > abi::kMaxBlockThreads ||
        llvm::none_of(blockIds, isOneOfMany) || findOp(kernel, needsOwnBlock))
      return;
    if (size.threads() == 1) {
      for (gpu::BlockIdOp id : blockIds) {
        CodeBuilder b(id->getNextNode());
        auto sum = b.make<arith::AddIOp>(
            id, b.make<gpu::ThreadIdOp>(gpu::Dimension::x));
        id.getResult().replaceAllUsesExcept(sum, sum);
      }
    } else if (!gainsFromLongerRows(kernel, size) ||
               !usesOnlyGlobalId(kernel, row)) {
      return;
    }

    for (auto id : collectX<gpu::ThreadIdOp>(kernel))
      id.setUpperBound(APInt(64, abi::kMaxBlockThreads));
    size.dims[0] = 0;
    Builder b(kernel);
    kernel->setAttr(kBlockSizeAttr, b.getDenseI32ArrayAttr(size.dims));
    kernel->setAttr(kFusedRowAttr, b.getI32IntegerAttr(row));
  }
};
} // namespace
