// Puts loops in the form that keeps the most shapes known.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/CPU/Passes.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"

namespace heddle {
#define GEN_PASS_DEF_SHAPELOOPS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr int64_t kMaxUnrolledRounds = 32;
static constexpr int64_t kMaxUnrolledOps = 1024;

/// The distance is often uniform where the index itself is not.
static void carryDistances(scf::ForOp loop) {
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    OpOperand *init = loop.getTiedLoopInit(carried);
    OpOperand *yielded = loop.getTiedLoopYieldedValue(carried);
    auto next = yielded->get().getDefiningOp<arith::AddIOp>();
    if (!next || !carried.getType().isIntOrIndex() ||
        matchPattern(init->get(), m_Constant()) ||
        !llvm::is_contained(next->getOperands(), carried))
      continue;
    Value step = next.getLhs() == carried ? next.getRhs() : next.getLhs();
    if (!loop.isDefinedOutsideOfLoop(step))
      continue;

    Value start = init->get();
    CodeBuilder b(loop);
    init->set(b.zero(start.getType()));
    auto addStart = [&](Value distance) {
      b.setInsertionPointAfterValue(distance);
      auto sum = b.make<arith::AddIOp>(start, distance);
      distance.replaceAllUsesExcept(sum, sum);
    };
    addStart(carried);
    addStart(loop.getTiedLoopResult(carried));
    b.setInsertionPoint(yielded->getOwner());
    yielded->set(b.add(carried, step));
  }
}

static bool isWorthUnrolling(scf::ForOp loop) {
  std::optional<APInt> rounds = loop.getStaticTripCount();
  if (!rounds || rounds->ugt(kMaxUnrolledRounds) || hasBlockSync(loop) ||
      !findOp(loop, llvm::IsaPred<ExchangeOp>))
    return false;
  return std::ssize(collect<Operation *>(loop)) * rounds->getZExtValue() <=
         kMaxUnrolledOps;
}

static void unroll(scf::ForOp loop) {
  CodeBuilder b(loop);
  Values state = {loop.getLowerBound()};
  llvm::append_range(state, loop.getInitArgs());
  uint64_t rounds = loop.getStaticTripCount().value_or(APInt()).getZExtValue();
  for (; rounds > 0; --rounds) {
    Values next = b.inlineCopy(loop.getRegion(), state);
    next.insert(next.begin(), b.add(state.front(), loop.getStep()));
    state = next;
  }
  replaceOp(loop, ValueRange(state).drop_front());
}

namespace {
struct ShapeLoopsPass : heddle::impl::ShapeLoopsBase<ShapeLoopsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    scf::populateUpliftWhileToForPatterns(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
    for (auto loop : collect<scf::ForOp>(getOperation())) {
      if (isWorthUnrolling(loop))
        unroll(loop);
      else
        carryDistances(loop);
    }
  }
};
} // namespace
