// Reduces the region ops of scf to scf.if, scf.for and scf.while.

#include "Regions.h"

#include "mlir/Dialect/SCF/Transforms/Transforms.h"

using namespace mlir;
using namespace heddle;

/// Upstream's expansion into loops does not take reductions.
static Values buildLoopNest(CodeBuilder &b, scf::ParallelOp op, Values ids,
                            ValueRange totals) {
  if (unsigned dim = ids.size(); dim < op.getNumLoops())
    return b.forLoop(op.getLowerBound()[dim], op.getUpperBound()[dim],
                     op.getStep()[dim], totals,
                     [&](Value id, ValueRange carried) {
                       ids.push_back(id);
                       return buildLoopNest(b, op, ids, carried);
                     });
  Values terms = b.inlineCopy(op.getRegion(), ids);
  Operation *reduce = op.getBody()->getTerminator();
  for (auto [term, total, combiner] :
       llvm::zip(terms, totals, reduce->getRegions()))
    term = b.inlineCopy(combiner, {total, term}).front();
  return terms;
}

static Values buildIfChain(CodeBuilder &b, scf::IndexSwitchOp op,
                           unsigned first) {
  if (first == op.getNumCases())
    return b.inlineCopy(op.getDefaultRegion(), {});
  return b.ifElse(
      b.compare(Predicate::eq, op.getArg(), op.getCases()[first]),
      op.getResultTypes(),
      [&] { return b.inlineCopy(op.getCaseRegions()[first], {}); },
      [&] { return buildIfChain(b, op, first + 1); });
}

static void simplifyRegionOp(Operation *op) {
  CodeBuilder b(op);
  if (auto parallel = dyn_cast<scf::ParallelOp>(op)) {
    replaceOp(op, buildLoopNest(b, parallel, {}, parallel.getInitVals()));
  } else if (auto forall = dyn_cast<scf::ForallOp>(op)) {
    IRRewriter rewriter(b);
    (void)scf::forallToForLoop(rewriter, forall);
  } else if (auto choice = dyn_cast<scf::IndexSwitchOp>(op)) {
    replaceOp(op, buildIfChain(b, choice, 0));
  } else if (isa<scf::ExecuteRegionOp>(op) && op->getRegion(0).hasOneBlock()) {
    replaceOp(op, b.inlineCopy(op->getRegion(0), {}));
  }
}

void heddle::simplifyRegionOps(Operation *root) {
  for (Operation *op : collect<Operation *>(root))
    simplifyRegionOp(op);
}
