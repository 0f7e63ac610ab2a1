// Turns collectives into calls to the reference engine's scheduler.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/Reductions.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERTOFIBERS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
/// The scheduler always releases the lowest site that threads wait at, which
/// brings them together again after a branch.
class FiberLowering {
public:
  FiberLowering(gpu::GPUModuleOp module, int64_t subgroupSize,
                bool strictBarriers)
      : symbols(module), subgroupSize(subgroupSize),
        strictBarriers(strictBarriers) {
    for (auto function : module.getOps<func::FuncOp>())
      if (findOp(function, isCollective))
        calleesHaveSites = true;
  }

  /// Returns the widest scope in which `op` needs iterations kept apart.
  std::optional<abi::Scope> lower(Operation *op) {
    if (isCollective(op))
      return lowerCollective(op);
    if (isa<func::CallOp, func::CallIndirectOp>(op) && calleesHaveSites) {
      CodeBuilder b(op);
      b.call("heddleEnterCall", nextSite(b));
      b.setInsertionPointAfter(op);
      b.call("heddleLeaveCall", {});
      return abi::SubgroupScope;
    }

    bool canSkipSites =
        isa<scf::ForOp, scf::WhileOp>(op) && findOp(op, [&](Operation *inner) {
          return inner != op &&
                 (isa<CallOpInterface>(inner) ||
                  (isCollective(inner) && inner->getParentOp() != op));
        });
    std::optional<abi::Scope> scope;
    if (strictBarriers && canSkipBarrier(op))
      scope = abi::BlockScope;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Operation *inner :
             llvm::to_vector(llvm::make_pointer_range(block)))
          scope = std::max(scope, lower(inner));
    // Without this, a thread that skipped a site would meet the next round's.
    if (scope && canSkipSites) {
      CodeBuilder b(op->getRegions().back().front().getTerminator());
      sync(b, *scope);
    }
    return scope;
  }

private:
  static bool isCollective(Operation *op) {
    return isSubgroupOp(op) || isa<gpu::BarrierOp, gpu::AllReduceOp>(op);
  }

  Value nextSite(CodeBuilder &b) { return b.i32(numSites++); }

  void sync(CodeBuilder &b, abi::Scope scope) {
    b.call("heddleSync", {nextSite(b), b.i32(scope)});
  }

  /// An abi::Combiner.
  func::FuncOp buildCombiner(Operation *op) {
    CodeBuilder b(op);
    Type type = op->getResult(0).getType();
    auto function = func::FuncOp::create(
        op->getLoc(), "combine" + std::to_string(numSites),
        b.getFunctionType({b.pointerType(), b.pointerType()}, {}));
    function.setPrivate();
    symbols.insert(function);
    b.setInsertionPointToStart(function.addEntryBlock());
    Value lhs = b.load(type, function.getArgument(0));
    Value rhs = b.load(type, function.getArgument(1));
    b.store(combine(b, op, lhs, rhs), function.getArgument(0));
    b.make<func::ReturnOp>();
    return function;
  }

  std::optional<abi::Scope> lowerCollective(Operation *op) {
    CodeBuilder b(op);
    if (isa<gpu::BarrierOp>(op)) {
      sync(b, abi::BarrierScope);
      op->erase();
      return std::nullopt;
    }
    abi::Scope scope =
        isa<gpu::AllReduceOp>(op) ? abi::BlockScope : abi::SubgroupScope;
    if (isa<SubgroupBarrierOp>(op)) {
      sync(b, scope);
      op->erase();
      return scope;
    }

    Type type = op->getResult(0).getType();
    Value slot = b.spill(op->getOperand(0));
    Value bytes = b.i64(getByteSize(getStorageType(type)));
    if (auto exchange = dyn_cast<ExchangeOp>(op)) {
      b.call("heddleExchange", {nextSite(b), slot, bytes, exchange.getLane()});
    } else {
      int64_t size = subgroupSize;
      int64_t stride = 1;
      if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op)) {
        size = reduce.getClusterSize().value_or(size);
        stride = reduce.getClusterStride();
      }
      b.call("heddleReduce", {nextSite(b), b.i32(scope), slot, bytes,
                              b.functionPointer(buildCombiner(op)), b.i32(size),
                              b.i32(stride)});
    }
    replaceOp(op, b.load(type, slot));
    return scope;
  }

  SymbolTable symbols;
  int64_t subgroupSize;
  bool strictBarriers;
  bool calleesHaveSites = false;
  int32_t numSites = 0;
};

struct LowerToFibersPass : heddle::impl::LowerToFibersBase<LowerToFibersPass> {
  using Base::Base;

  void runOnOperation() override {
    FiberLowering lowering(getOperation(), subgroupSize, strictBarriers);
    for (auto function : collect<FunctionOpInterface>(getOperation()))
      lowering.lower(function);
    for (ThreadIndexOp op : collect<ThreadIndexOp>(getOperation())) {
      CodeBuilder b(op);
      Values ids = b.xyz<gpu::ThreadIdOp>();
      replaceOp(op, b.linearize(ids, b.xyz<gpu::BlockDimOp>()));
    }
  }
};
} // namespace
