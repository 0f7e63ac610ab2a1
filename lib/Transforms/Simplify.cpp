// Canonicalizes a kernel, and removes common subexpressions.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace heddle {
#define GEN_PASS_DEF_SIMPLIFY
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Upstream counts no rounds if the distance between the bounds overflows.
/// Taken as unsigned, it does not.
static LogicalResult countFromZero(scf::ForOp loop, PatternRewriter &rewriter) {
  APInt lower, upper;
  bool overflows = false;
  if (loop.getUnsignedCmp() ||
      !matchPattern(loop.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)) ||
      upper.sle(lower))
    return failure();
  APInt distance = upper.ssub_ov(lower, overflows);
  if (!overflows)
    return failure();
  CodeBuilder b(loop);
  Value first = loop.getLowerBound();
  Value counter = loop.getInductionVar();
  rewriter.modifyOpInPlace(loop, [&] {
    loop.setLowerBound(b.zero(first.getType()));
    loop.setUpperBound(b.integer(first.getType(), distance.getSExtValue()));
    loop.setUnsignedCmp(true);
  });
  b.setInsertionPointToStart(loop.getBody());
  auto shifted = b.make<arith::AddIOp>(counter, first);
  rewriter.replaceAllUsesExcept(counter, shifted, shifted);
  return success();
}

namespace {
struct SimplifyPass : heddle::impl::SimplifyBase<SimplifyPass> {
  void runOnOperation() override {
    // Only for the ops that are there: to build all patterns takes longer than
    // to apply them.
    llvm::SetVector<OperationName> names;
    getOperation().walk([&](Operation *op) { names.insert(op->getName()); });
    // These take a cast to a narrow integer and back for no cast at all.
    names.remove_if([](OperationName name) {
      return name.getStringRef().starts_with(
          arith::IndexCastOp::getOperationName());
    });
    RewritePatternSet patterns(&getContext());
    patterns.add(countFromZero, /*benefit=*/100);
    for (OperationName name : names)
      name.getCanonicalizationPatterns(patterns, &getContext());

    GreedyRewriteConfig config;
    config.setUseTopDownTraversal().setRegionSimplificationLevel(
        GreedySimplifyRegionLevel::Normal);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns), config);
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, getOperation());
  }
};
} // namespace
