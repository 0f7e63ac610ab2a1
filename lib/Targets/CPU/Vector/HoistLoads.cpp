// Moves scattered loads out of the loops that repeat them.

#include "BlockCode.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Targets/CPU/Passes.h"

#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace heddle {
#define GEN_PASS_DEF_HOISTLOADS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// A load may be valid only if the loop has a round, so that is tested first.
static void guard(scf::ForOp loop) {
  if (std::optional<APInt> rounds = loop.getStaticTripCount();
      rounds && !rounds->isZero())
    return;
  CodeBuilder b(loop);
  Values results = b.ifElse(
      b.compare(getOrder(loop), loop.getLowerBound(), loop.getUpperBound()),
      loop.getResultTypes(),
      [&] {
        loop->moveBefore(b.getBlock(), b.getBlock()->end());
        return Values(loop.getResults());
      },
      [&] { return Values(loop.getInitArgs()); });
  loop->replaceUsesWithIf(results, [&](OpOperand &use) {
    return use.getOwner() != loop->getNextNode();
  });
}

static void hoist(scf::ForOp loop) {
  auto moveOut = [&](function_ref<bool(Operation *)> test) {
    moveLoopInvariantCode(
        &loop.getRegion(),
        [&](Value value, Region *) {
          return loop.isDefinedOutsideOfLoop(value);
        },
        [&](Operation *op, Region *) { return test(op); },
        [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
  };
  auto isCandidate = [&](Operation *op) {
    std::optional<Access> access = Access::of(op);
    return access && !access->isStore && isScattered(*access) &&
           !conflicts(loop, *access);
  };
  auto loads = llvm::filter_to_vector(llvm::make_pointer_range(*loop.getBody()),
                                      isCandidate);
  if (loads.empty())
    return;
  moveOut(isFreeToRun);
  if (llvm::none_of(loads, [&](Operation *load) {
        return loop.isDefinedOutsideOfLoop(load->getOperand(0));
      }))
    return;
  guard(loop);
  moveOut([&](Operation *op) {
    return isFreeToRun(op) || llvm::is_contained(loads, op);
  });
}

namespace {
struct HoistLoadsPass : heddle::impl::HoistLoadsBase<HoistLoadsPass> {
  void runOnOperation() override {
    for (auto loop : collect<scf::ForOp>(getOperation()))
      if (!hasBlockSync(loop) && !loop->getParentOfType<SerialOp>())
        hoist(loop);
  }
};
} // namespace
