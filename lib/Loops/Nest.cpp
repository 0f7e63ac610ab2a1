// The one form of loop that these passes know, and pieces for rebuilding it.

#include "Nest.h"
#include "heddle/Analysis/ShapeAnalysis.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace heddle;

static bool isOnHost(Operation *op) {
  return !op->getParentOfType<gpu::LaunchOp>();
}

/// A linalg op leaves the order of its reductions open.
static void allowReordering(linalg::LinalgOp op) {
  if (op.getNumReductionLoops() == 0)
    return;
  op.getBlock()->walk([](arith::ArithFastMathInterface flagged) {
    if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, math::FmaOp>(
            *flagged) &&
        llvm::any_of(flagged->getUsers(), llvm::IsaPred<linalg::YieldOp>))
      flagged->setAttr(
          flagged.getFastMathAttrName(),
          arith::FastMathFlagsAttr::get(
              flagged.getContext(), flagged.getFastMathFlagsAttr().getValue() |
                                        arith::FastMathFlags::reassoc));
  });
}

static Values buildLoops(CodeBuilder &b, scf::ParallelOp op, Values counters,
                         ValueRange carried) {
  size_t dim = counters.size();
  if (dim < op.getNumLoops()) {
    return b.forLoop(
        op.getLowerBound()[dim], op.getUpperBound()[dim], op.getStep()[dim],
        carried, [&](Value counter, ValueRange inner) {
          b.getBlock()->getParentOp()->setAttr(kParallelAttr, b.getUnitAttr());
          return buildLoops(b, op, concat({counters, counter}), inner);
        });
  }
  Values terms = b.inlineCopy(op.getRegion(), counters);
  for (auto [term, total, region] :
       llvm::zip(terms, carried, op.getBody()->getTerminator()->getRegions()))
    term = b.inlineCopy(region, {total, term}).front();
  return terms;
}

static void applyOnHost(Operation *function, RewritePatternSet patterns,
                        function_ref<bool(Operation *)> test) {
  auto ops = llvm::filter_to_vector(
      collect<Operation *>(function),
      [&](Operation *op) { return isOnHost(op) && test(op); });
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

static void lowerAffine(Operation *function) {
  RewritePatternSet patterns(function->getContext());
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  // With folding, an affine op could briefly see operands that it does not
  // allow.
  (void)applyPatternsGreedily(
      function, std::move(patterns),
      GreedyRewriteConfig().enableFolding(false).setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Disabled));
}

LogicalResult heddle::lowerToLoops(Operation *function) {
  IRRewriter rewriter(function->getContext());
  lowerAffine(function);
  for (auto op :
       llvm::filter_to_vector(collect<linalg::LinalgOp>(function), isOnHost)) {
    rewriter.setInsertionPoint(op);
    if (!op.hasPureBufferSemantics())
      continue;
    allowReordering(op);
    if (failed(linalg::linalgOpToLoops(rewriter, op)))
      return failure();
    op.erase();
  }
  for (auto op : collect<scf::ForallOp>(function)) {
    rewriter.setInsertionPoint(op);
    if (op.getOutputs().empty() &&
        failed(scf::forallToParallelLoop(rewriter, op)))
      return failure();
  }
  for (auto op : collect<scf::ParallelOp>(function)) {
    CodeBuilder b(op);
    replaceOp(op, buildLoops(b, op, {}, op.getInitVals()));
  }

  // Views of one buffer become indices, which can be compared.
  RewritePatternSet patterns(function->getContext());
  memref::populateFoldMemRefAliasOpPatterns(patterns);
  applyOnHost(function, std::move(patterns), [](Operation *op) {
    return isa<memref::LoadOp, memref::StoreOp>(op) &&
           op->getParentOfType<Loop>();
  });
  lowerAffine(function);
  applyOnHost(function, RewritePatternSet(function->getContext()),
              [](Operation *op) {
                return isa<arith::ArithDialect, memref::MemRefDialect>(
                    op->getDialect());
              });
  for (Loop loop : llvm::filter_to_vector(collect<Loop>(function), isOnHost))
    hoistInvariants(loop);
  DominanceInfo dominance;
  if (!findOp(function, llvm::IsaPred<gpu::LaunchOp>))
    eliminateCommonSubExpressions(rewriter, dominance, function);
  return success();
}

void heddle::hoistInvariants(Loop loop) {
  moveLoopInvariantCode(
      {&loop.getRegion()},
      [&](Value value, Region *) { return !isDefinedIn(value, loop); },
      [](Operation *op, Region *) {
        // A size is there whether or not the loop runs.
        auto size = dyn_cast<memref::DimOp>(op);
        return isFreeToRun(op) &&
               (isSpeculatable(op) || (size && size.getConstantIndex()));
      },
      [&](Operation *op, Region *) { op->moveBefore(loop); });
}

void heddle::addCallees(Operation *root, Functions &functions) {
  root->walk([&](CallOpInterface call) {
    if (Operation *callee = call.resolveCallable();
        callee && functions.insert(callee))
      addCallees(callee, functions);
  });
}

bool heddle::isDefinedIn(Value value, Operation *scope) {
  return scope->isAncestor(value.getParentBlock()->getParentOp());
}

bool heddle::hasBoundsFrom(Loop loop, Operation *scope) {
  return llvm::any_of(
      loop->getOperands().take_front(loop.getNumControlOperands()),
      [&](Value bound) { return isDefinedIn(bound, scope); });
}

SmallVector<Loop> heddle::getBand(Loop root) {
  SmallVector<Loop> band = {root};
  for (;;) {
    Loop outer = band.back();
    Operation *yield = outer.getBody()->getTerminator();
    auto inner = dyn_cast_if_present<Loop>(yield->getPrevNode());
    if (!inner || hasBoundsFrom(inner, root) ||
        !llvm::equal(inner.getResults(), yield->getOperands()) ||
        !llvm::equal(inner.getInitArgs(), outer.getRegionIterArgs()) ||
        !llvm::all_of(outer.getRegionIterArgs(),
                      std::mem_fn(&Value::hasOneUse)) ||
        !llvm::all_of(
            outer.getBody()->without_terminator(), [&](Operation &op) {
              return &op == inner ||
                     (op.getNumRegions() == 0 && isMemoryEffectFree(&op));
            }))
      return band;
    band.push_back(inner);
  }
}

Value heddle::countRounds(CodeBuilder &b, Loop loop) {
  Value lower = loop.getLowerBound();
  Value upper = loop.getUpperBound();
  Value runs = b.compare(
      loop.getUnsignedCmp() ? Predicate::ult : Predicate::slt, lower, upper);
  // The distance fits if it is taken as unsigned. An empty loop may have any
  // step.
  Value step = b.createOrFold<arith::MaxUIOp>(loop.getStep(),
                                              b.integer(lower.getType(), 1));
  Value count = b.add(b.udiv(b.add(b.sub(upper, lower), -1), step), 1);
  return b.castInteger(
      b.createOrFold<arith::SelectOp>(runs, count, b.zero(count.getType())),
      b.getIndexType(), /*isSigned=*/false);
}

Value heddle::getCounter(CodeBuilder &b, Loop loop, Value round) {
  return b.add(
      b.mul(b.castInteger(round, loop.getStep().getType()), loop.getStep()),
      loop.getLowerBound());
}

Values heddle::copyBody(CodeBuilder &b, ArrayRef<Loop> band,
                        ValueRange counters, ValueRange carried) {
  IRMapping mapping;
  Loop last = band.back();
  mapping.map(last.getRegionIterArgs(), carried);
  for (auto [level, counter] : llvm::enumerate(counters)) {
    Loop loop = band[level];
    mapping.map(loop.getInductionVar(), counter);
    for (Operation &op : loop.getBody()->without_terminator())
      if (loop == last || &op != band[level + 1])
        b.clone(op, mapping);
  }
  return llvm::map_to_vector(last.getYieldedValues(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}
