// Keeps loads and shuffles whose results are not used.

#include "heddle/Check/Passes.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_KEEPREADS
#include "heddle/Check/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isRead(Operation *op) {
  if (isa<vector::MaskOp>(op))
    return findOp(op, [](Operation *inner) {
      return hasEffect<MemoryEffects::Read>(inner);
    });
  return !isa<vector::MaskOp, memref::GenericAtomicRMWOp>(op->getParentOp()) &&
         (isa<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp>(op) ||
          (hasSingleEffect<MemoryEffects::Read>(op) &&
           op->getNumRegions() == 0));
}

namespace {
struct KeepReadsPass : heddle::impl::KeepReadsBase<KeepReadsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      if (op->getNumResults() > 0 && isRead(op))
        CodeBuilder(op->getNextNode()).make<KeepOp>(op->getResults());
  }
};
} // namespace
