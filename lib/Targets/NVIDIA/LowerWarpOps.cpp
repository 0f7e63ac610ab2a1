// Works out which lanes run each warp instruction.

#include "WarpBuilder.h"
#include "heddle/Targets/NVIDIA/Passes.h"
#include "heddle/Transforms/MaskedLoops.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERWARPOPS
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
class LaneTracker {
public:
  /// With `passesLanes`, each function takes the lanes as its last argument.
  LaneTracker(FunctionOpInterface function, bool passesLanes)
      : function(function), passesLanes(passesLanes) {}

  void run() {
    auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
    auto holdsWarpOp = [&](Operation *op) { return needsLanes(op); };
    if (kernel)
      expandDivergentLoops(kernel, ShapeAnalysis::Scope::Subgroup, holdsWarpOp);
    else
      llvm::for_each(
          llvm::filter_to_vector(collect<scf::ForOp>(function), holdsWarpOp),
          expandToWhile);
    if (kernel)
      analyze(kernel);

    for (auto op : collect<gpu::BarrierOp>(function)) {
      WarpBuilder(op).barrier(convergent.contains(op));
      op.erase();
    }
    if (!needsLanes(function))
      return;
    Block &body = function.front();
    lower(body, kernel ? WarpBuilder(function.getLoc(), &body).existingLanes()
                       : body.getArguments().back());
  }

private:
  /// Before any lowering, whose values the analysis would not know.
  void analyze(gpu::GPUFuncOp kernel) {
    ShapeAnalysis shapes(kernel, ShapeAnalysis::Scope::Subgroup);
    kernel.walk([&](Operation *op) {
      if (isa<gpu::BarrierOp>(op)
              ? shapes.isReachedByAll(op)
              : isa<scf::IfOp, scf::WhileOp>(op) && !shapes.isDivergent(op))
        convergent.insert(op);
    });
  }

  bool needsLanes(Operation *root) const {
    return findOp(root, [&](Operation *op) {
      return isSubgroupOp(op) || (passesLanes && callsDefinition(op));
    });
  }

  static bool callsDefinition(Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    return call && !cast<FunctionOpInterface>(
                        cast<CallOpInterface>(op).resolveCallable())
                        .isExternal();
  }

  void lower(Block &block, Value lanes) {
    for (Operation &op : llvm::make_early_inc_range(block))
      if (needsLanes(&op))
        lower(&op, lanes);
  }

  void lower(Operation *op, Value lanes) {
    WarpBuilder b(op);
    if (isSubgroupOp(op))
      return b.lower(op, lanes);
    if (auto call = dyn_cast<func::CallOp>(op))
      return call.getOperandsMutable().append(lanes);
    bool isDivergent = !convergent.contains(op);
    if (auto loop = dyn_cast<scf::WhileOp>(op); loop && isDivergent)
      return lowerDivergent(loop, lanes);
    Values entering(op->getNumRegions(), lanes);
    if (auto branch = dyn_cast<scf::IfOp>(op); branch && isDivergent) {
      entering[0] = b.ballot(lanes, branch.getCondition());
      entering[1] = b.make<arith::XOrIOp>(lanes, entering[0]);
    }
    for (auto [region, inner] : llvm::zip(op->getRegions(), entering))
      for (Block &block : region)
        lower(block, inner);
  }

  void lowerDivergent(scf::WhileOp loop, Value lanes) {
    Value slot = CodeBuilder(loop).spill(lanes);
    auto getLanes = [&](Block *body) {
      return CodeBuilder(loop.getLoc(), body).load(lanes.getType(), slot);
    };
    Value testing = getLanes(loop.getBeforeBody());
    lower(*loop.getBeforeBody(), testing);
    WarpBuilder b(loop.getConditionOp());
    b.store(b.ballot(testing, loop.getConditionOp().getCondition()), slot);
    lower(*loop.getAfterBody(), getLanes(loop.getAfterBody()));
  }

  FunctionOpInterface function;
  bool passesLanes;
  /// The branches and loops that no warp parts at, and the barriers under those
  /// alone.
  DenseSet<Operation *> convergent;
};

struct LowerWarpOpsPass : heddle::impl::LowerWarpOpsBase<LowerWarpOpsPass> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    auto functions = collect<FunctionOpInterface>(module);
    llvm::erase_if(functions, [](FunctionOpInterface function) {
      return function.isExternal();
    });
    Operation *inCallee = findOp(module, [](Operation *op) {
      return isSubgroupOp(op) && !op->getParentOfType<gpu::GPUFuncOp>();
    });
    if (inCallee &&
        findOp(module, llvm::IsaPred<func::CallIndirectOp, LLVM::CallOp>)) {
      inCallee->emitError("a GPU needs to know which lanes reach this op, "
                          "which an indirect or LLVM call hides");
      return signalPassFailure();
    }
    for (FunctionOpInterface function : functions) {
      if (inCallee && isa<func::FuncOp>(function))
        (void)function.insertArgument(function.getNumArguments(),
                                      IntegerType::get(&getContext(), 32), {},
                                      function.getLoc());
      LaneTracker(function, inCallee).run();
    }
  }
};
} // namespace
