// Reduces device code to one block of scf.if, scf.for and scf.while.

#include "Regions.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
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
    auto tryInlining = [&](CallOpInterface call) {
      FunctionOpInterface callee = getCallee(call);
      if (!callee || !callee.getFunctionBody().hasOneBlock())
        return false;
      inlineInto(callee);
      if (size + sizes[callee] > kMaxInlinedOps)
        return false;
      size += sizes[callee];
      replaceOp(call, CodeBuilder(call).inlineCopy(callee.getFunctionBody(),
                                                   call.getArgOperands()));
      return true;
    };
    llvm::for_each(collect<CallOpInterface>(function), tryInlining);
    // Inlining can show what an indirect call calls.
    while (llvm::any_of(collect<func::CallIndirectOp>(function), tryInlining))
      continue;
    sizes[function] = size;
  }

private:
  /// Null if not known, or if its body cannot stand in for the call.
  FunctionOpInterface getCallee(CallOpInterface call) {
    CallInterfaceCallable callable = call.getCallableForCallee();
    auto name = dyn_cast<SymbolRefAttr>(callable);
    if (!name && !(isa<func::CallIndirectOp>(*call) &&
                   matchPattern(cast<Value>(callable), m_Constant(&name))))
      return {};
    auto callee = symbols.lookup<FunctionOpInterface>(name.getLeafReference());
    if (auto raw = dyn_cast_if_present<LLVM::LLVMFuncOp>(callee.getOperation());
        raw &&
        (raw.isVarArg() || raw.getArgAttrs() ||
         findOp(raw, llvm::IsaPred<LLVM::AllocaOp, LLVM::UnreachableOp>)))
      return {};
    return callee;
  }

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

static bool isDynamicAlloca(Operation *op) {
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  return alloca && !alloca.getType().hasStaticShape();
}

namespace {
struct StructureKernelsPass
    : heddle::impl::StructureKernelsBase<StructureKernelsPass> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (failed(liftBranches(module)))
      return signalPassFailure();
    simplifyRegionOps(module);
    // Static private buffers are hoisted, so they need no scope.
    for (auto scope : collect<memref::AllocaScopeOp>(module))
      if (!findOp(scope, isDynamicAlloca))
        replaceOp(scope, CodeBuilder(scope).inlineCopy(scope.getRegion(), {}));
    Inliner inliner(module);
    for (auto kernel : module.getOps<gpu::GPUFuncOp>())
      inliner.inlineInto(kernel);
  }
};
} // namespace
