// Canonicalizes a kernel, and removes common subexpressions.

#include "heddle/Targets/CPU/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace heddle {
#define GEN_PASS_DEF_SIMPLIFY
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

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
