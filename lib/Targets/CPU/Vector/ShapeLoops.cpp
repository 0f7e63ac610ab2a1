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

namespace {
struct ShapeLoopsPass : heddle::impl::ShapeLoopsBase<ShapeLoopsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    scf::populateUpliftWhileToForPatterns(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
    llvm::for_each(collect<scf::ForOp>(getOperation()), carryDistances);
  }
};
} // namespace
