// Lowers exchanges, ballots and barriers to ROCDL.
//
// A wave runs in lockstep, so the hardware knows which lanes take part.

#include "heddle/Targets/AMD/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERWAVEOPS
#include "heddle/Targets/AMD/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static void synchronize(CodeBuilder &b, StringRef scope,
                        function_ref<void()> meet) {
  b.make<LLVM::FenceOp>(LLVM::AtomicOrdering::release, scope);
  meet();
  b.make<LLVM::FenceOp>(LLVM::AtomicOrdering::acquire, scope);
}

static Values lower(CodeBuilder &b, gpu::BarrierOp) {
  synchronize(b, "workgroup", [&] { b.make<ROCDL::SBarrierOp>(); });
  return {};
}

static Values lower(CodeBuilder &b, SubgroupBarrierOp) {
  synchronize(b, "wavefront",
              [&] { b.intrinsic("llvm.amdgcn.wave.barrier", {}); });
  return {};
}

static Values lower(CodeBuilder &b, ExchangeOp op) {
  Value address = b.mul(op.getLane(), sizeof(int32_t));
  return {b.moveByWords(op.getValue(), [&](Value word) {
    return b.make<ROCDL::DsBpermuteOp>(word.getType(), address, word);
  })};
}

/// Only ballots are left.
static Values lower(CodeBuilder &b, gpu::SubgroupReduceOp op) {
  return {b.make<ROCDL::BallotOp>(op.getType(), b.boolean(true))};
}

namespace {
struct LowerWaveOpsPass : heddle::impl::LowerWaveOpsBase<LowerWaveOpsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<gpu::BarrierOp, SubgroupBarrierOp, ExchangeOp,
                gpu::SubgroupReduceOp>([](auto typed) {
            CodeBuilder b(typed);
            replaceOp(typed, lower(b, typed));
          });
  }
};
} // namespace
