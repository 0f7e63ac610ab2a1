// Reduces device code to one block of scf.if, scf.for and scf.while.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"

namespace heddle {
#define GEN_PASS_DEF_STRUCTUREKERNELS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Inlining can double a function at each level of calls, so it stops here.
static constexpr int64_t kMaxInlinedOps = 100'000;

namespace {
/// Upstream can end an endless loop only in a func.func.
struct KernelLifter : ControlFlowToSCFTransformation {
  FailureOr<Operation *> createUnreachableTerminator(Location loc,
                                                     OpBuilder &builder,
                                                     Region &region) override {
    if (isa<gpu::GPUFuncOp>(region.getParentOp()))
      return gpu::ReturnOp::create(builder, loc).getOperation();
    return ControlFlowToSCFTransformation::createUnreachableTerminator(
        loc, builder, region);
  }
};

/// Inlines callees bottom-up.
class Inliner {
public:
  explicit Inliner(gpu::GPUModuleOp module) : symbols(module) {}

  void inlineInto(Operation *function) {
    if (!sizes.try_emplace(function, kInProgress).second)
      return;
    int64_t size = 0;
    function->walk([&](Operation *) { ++size; });
    for (func::CallOp call : collect<func::CallOp>(function)) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (!callee.getBody().hasOneBlock())
        continue;
      inlineInto(callee);
      if (size + sizes[callee] > kMaxInlinedOps)
        continue;
      size += sizes[callee];
      replaceOp(call, CodeBuilder(call).inlineCopy(callee.getBody(),
                                                   call.getOperands()));
    }
    sizes[function] = size;
  }

private:
  /// Too large to inline, which is what stops recursion.
  static constexpr int64_t kInProgress = kMaxInlinedOps + 1;
  SymbolTable symbols;
  DenseMap<Operation *, int64_t> sizes;
};
} // namespace

static LogicalResult liftBranches(gpu::GPUModuleOp module) {
  IRRewriter rewriter(module.getContext());
  KernelLifter lifter;
  for (Operation *op : collect<Operation *>(module)) {
    for (Region &region : op->getRegions()) {
      if (region.empty() || region.hasOneBlock() || isa<LLVM::LLVMFuncOp>(op))
        continue;
      (void)eraseUnreachableBlocks(rewriter, region);
      DominanceInfo dominance(op);
      if (failed(transformCFGToSCF(region, lifter, dominance)))
        return failure();
    }
  }
  return success();
}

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

static bool isDynamicAlloca(Operation *op) {
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  return alloca && !alloca.getType().hasStaticShape();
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
  } else if (isa<scf::ExecuteRegionOp>(op) ||
             (isa<memref::AllocaScopeOp>(op) && !findOp(op, isDynamicAlloca))) {
    if (op->getRegion(0).hasOneBlock())
      replaceOp(op, b.inlineCopy(op->getRegion(0), {}));
  }
}

namespace {
struct StructureKernelsPass
    : heddle::impl::StructureKernelsBase<StructureKernelsPass> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (failed(liftBranches(module)))
      return signalPassFailure();
    for (Operation *op : collect<Operation *>(module))
      simplifyRegionOp(op);
    Inliner inliner(module);
    for (auto kernel : module.getOps<gpu::GPUFuncOp>())
      inliner.inlineInto(kernel);
  }
};
} // namespace
