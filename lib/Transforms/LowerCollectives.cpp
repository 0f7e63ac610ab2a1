// Expresses reductions as shuffles, workgroup memory and barriers.

#include "BlockReducer.h"
#include "heddle/Analysis/ShapeAnalysis.h"
#include "heddle/Transforms/Convergence.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERCOLLECTIVES
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Whether `op` runs once, or some other barrier comes between its runs.
static bool isProtected(gpu::AllReduceOp op) {
  if (!op->getParentOfType<gpu::GPUFuncOp>())
    return false;
  return !op->getParentOfType<LoopLikeOpInterface>() ||
         llvm::any_of(*op->getBlock(), [&](Operation &other) {
           return &other != op && isa<gpu::BarrierOp, gpu::AllReduceOp>(other);
         });
}

static Value anyThread(CodeBuilder &b, Value predicate) {
  return b.make<gpu::AllReduceOp>(
      predicate,
      b.getAttr<gpu::AllReduceOperationAttr>(gpu::AllReduceOperation::OR),
      /*uniform=*/true);
}

/// Lowers the reductions that involve no other subgroup.
static void lowerWithinSubgroups(FunctionOpInterface function,
                                 SubgroupTraits traits) {
  BlockSize block = BlockSize::of(function);
  std::optional<ShapeAnalysis> shapes;
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*function))
    shapes.emplace(kernel, ShapeAnalysis::Scope::Subgroup, traits.size);
  // Lowering makes values that the analysis does not know.
  SmallVector<std::pair<Operation *, Lanes>> reductions;
  function.walk([&](Operation *op) {
    if (op->hasAttr(kBallotAttr) ||
        !(isa<gpu::SubgroupReduceOp>(op) ||
          (isa<gpu::AllReduceOp>(op) && block.maxThreads() <= traits.size)))
      return;
    Lanes lanes = getExistingLanes(block, traits.size);
    bool isUniform =
        op->hasAttr("uniform") || (shapes && shapes->isReachedByAll(op));
    reductions.emplace_back(
        op, lanes == Lanes::All && !isUniform ? Lanes::Unknown : lanes);
  });
  for (auto [op, lanes] : reductions) {
    auto clustered = dyn_cast<gpu::SubgroupReduceOp>(op);
    int64_t size = clustered ? clustered.getClusterSize().value_or(traits.size)
                             : traits.size;
    int64_t stride = clustered ? clustered.getClusterStride() : 1;
    replaceOp(op, SubgroupBuilder(op, traits)
                      .reduce(op->getOperand(0), lanes, size, stride));
  }
}

/// For a function whose barriers stay where they are.
static LogicalResult verifyAllArrive(FunctionOpInterface function,
                                     Operation *parted) {
  for (auto op : collect<gpu::AllReduceOp>(function)) {
    auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
    if (op.getUniform() ||
        (kernel &&
         ShapeAnalysis(kernel, ShapeAnalysis::Scope::Block).isReachedByAll(op)))
      continue;
    InFlightDiagnostic error =
        op.emitError("a GPU needs to know which threads reach this reduction; "
                     "mark it 'uniform' if all do");
    if (parted)
      error.attachNote(parted->getLoc())
          << "threads may part here, with a barrier on each side";
    else
      error.attachNote(function.getLoc())
          << "this function is recursive, or cannot be inlined";
    return error;
  }
  return success();
}

static LogicalResult lower(FunctionOpInterface function, SubgroupTraits traits,
                           bool strictBarriers) {
  bool isOneSubgroup = BlockSize::of(function).maxThreads() <= traits.size;
  // These then need no convergence.
  if (isOneSubgroup)
    lowerWithinSubgroups(function, traits);

  Participants participants;
  auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
  Operation *parted =
      kernel ? convergeBarriers(kernel, anyThread, &participants) : nullptr;
  if (parted && strictBarriers)
    return parted->emitError(
        "threads may part here, with a barrier on each side");
  if ((!kernel || parted) && failed(verifyAllArrive(function, parted)))
    return failure();

  if (!isOneSubgroup) {
    auto reductions =
        llvm::map_to_vector(collect<gpu::AllReduceOp>(function), [&](auto op) {
          return BlockReducer(op, traits, isProtected(op))
              .build(participants.lookup(op));
        });
    for (auto [op, result] :
         llvm::zip(collect<gpu::AllReduceOp>(function), reductions))
      replaceOp(op, result);
  }
  lowerWithinSubgroups(function, traits);
  return success();
}

namespace {
struct LowerCollectivesPass
    : heddle::impl::LowerCollectivesBase<LowerCollectivesPass> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (!llvm::isPowerOf2_64(subgroupSize) || subgroupSize > 64) {
      module.emitError("subgroup-size must be a power of two, up to 64");
      return signalPassFailure();
    }
    if (failed(verifyClusters(module, subgroupSize)))
      return signalPassFailure();
    for (auto function : module.getOps<FunctionOpInterface>()) {
      if (function.isExternal())
        continue;
      if (isa<gpu::GPUFuncOp>(function) &&
          !function.getFunctionBody().hasOneBlock()) {
        function.emitError(
            "expected a structured kernel; run heddle-structure-kernels first");
        return signalPassFailure();
      }
      if (failed(lower(function, {subgroupSize, nativeIntegers, nativeExtrema},
                       strictBarriers)))
        return signalPassFailure();
    }
  }
};
} // namespace
