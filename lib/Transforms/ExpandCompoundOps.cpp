// Rewrites compound ops as the simple ones that every target knows.

#include "Expansions.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Dialect/MemRef/Transforms/Transforms.h"

namespace heddle {
#define GEN_PASS_DEF_EXPANDCOMPOUNDOPS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
struct ExpandCompoundOpsPass
    : heddle::impl::ExpandCompoundOpsBase<ExpandCompoundOpsPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateScalarExpansions(patterns);
    populateVectorExpansions(patterns);
    memref::populateExpandOpsPatterns(patterns);
    memref::populateExpandReallocPatterns(patterns);
    GreedyRewriteConfig config;
    config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns), config);

    for (auto expand : {expandMemoryOp, expandVectorOp, expandScalarOp})
      for (Operation *op : collect<Operation *>(getOperation()))
        if (!keepCopies || !isa<memref::CopyOp>(op))
          expand(op);
    // Folding a memref's metadata makes constants. Were that left to SCCP, it
    // would take their users for dead code.
    (void)applyPatternsGreedily(getOperation(), FrozenRewritePatternSet(),
                                config);
  }
};
} // namespace
