// Handles loops in which each thread walks along memory of its own.

#include "BlockCode.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Targets/CPU/Passes.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"

namespace heddle {
#define GEN_PASS_DEF_PLANROWWALKS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Loops up to this long are written out, and longer ones in part.
static constexpr uint64_t kMaxRounds = 32;
static constexpr uint64_t kUnrollFactor = 8;
static constexpr int64_t kMaxUnrolledOps = 768;
/// The scalar ops that a core runs in the time of one lane of a gather,
/// allowing for idle lanes.
static constexpr int64_t kOpsPerGather = 6;

/// The accesses that are far apart between threads, and close between rounds.
static SmallVector<Access> findWalks(scf::ForOp loop) {
  constexpr int64_t kMaxElementsPerRound = 4;
  int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
  if (step < 1 || step > kMaxElementsPerRound)
    return {};
  return llvm::filter_to_vector(
      collectAccesses(loop), [&](const Access &access) {
        int64_t stride = getStride(access.pointer, [&](Value value) {
                           return value == loop.getInductionVar();
                         }).value_or(0);
        return stride != 0 &&
               std::abs(stride) <=
                   kMaxElementsPerRound * getByteSize(access.type) / step &&
               isScattered(access);
      });
}

/// Whether the rounds of an unrolled loop could share one access to each row.
static bool canBeGrouped(scf::ForOp loop, ArrayRef<Access> walks) {
  return llvm::all_of(walks, [&](const Access &walk) {
    return walk.op->getParentOp() == loop &&
           llvm::none_of(*loop.getBody(), [&](Operation &op) {
             std::optional<Access> other = Access::of(&op);
             return (!other || other->pointer != walk.pointer) &&
                    conflicts(&op, walk);
           });
  });
}

/// Whether gathers would cost more than vector arithmetic saves.
static bool isFasterAsScalars(scf::ForOp loop) {
  int64_t gathers = llvm::count_if(collectAccesses(loop), isScattered);
  int64_t work = 0;
  bool needsLanes = findOp(loop, [&](Operation *op) {
    // Casts and address arithmetic vanish in scalar code.
    work += !isa<CastOpInterface, LLVM::GEPOp, scf::YieldOp>(op);
    return isSubgroupOp(op) || hasBlockSync(op) || isa<ExternCallOp>(op) ||
           (isa<math::MathDialect>(op->getDialect()) &&
            !isa<math::FmaOp, math::AbsFOp, math::AbsIOp>(op));
  });
  return !needsLanes && work <= gathers * kOpsPerGather;
}

static void runAsScalars(scf::ForOp loop) {
  CodeBuilder b(loop);
  replaceOp(loop, b.region<SerialOp>(loop.getResultTypes(), [&]() -> Values {
    return b.clone(*loop)->getResults();
  }));
}

static void unrollInPart(scf::ForOp loop) {
  // Upstream assumes that the bounds are in order.
  CodeBuilder b(loop);
  Value lower = loop.getLowerBound();
  Value upper = loop.getUpperBound();
  loop.setUpperBound(loop.getUnsignedCmp()
                         ? b.createOrFold<arith::MaxUIOp>(lower, upper)
                         : b.createOrFold<arith::MaxSIOp>(lower, upper));
  (void)loopUnrollByFactor(loop, kUnrollFactor);
}

static void plan(scf::ForOp loop, bool isDivergent) {
  SmallVector<Access> walks = findWalks(loop);
  if (walks.empty())
    return;
  auto fits = [&](uint64_t rounds) {
    return rounds <= kMaxRounds &&
           countOps(loop) * static_cast<int64_t>(rounds) <= kMaxUnrolledOps;
  };
  std::optional<APInt> rounds = loop.getStaticTripCount();
  bool isShort = rounds && rounds->ule(kUnrollFactor);
  if (isDivergent || !(isShort || canBeGrouped(loop, walks))) {
    if (isFasterAsScalars(loop))
      runAsScalars(loop);
  } else if (rounds && fits(rounds->getLimitedValue())) {
    (void)loopUnrollFull(loop);
  } else if (fits(kUnrollFactor)) {
    unrollInPart(loop);
  }
}

namespace {
struct PlanRowWalksPass : heddle::impl::PlanRowWalksBase<PlanRowWalksPass> {
  void runOnOperation() override {
    ShapeAnalysis shapes(getOperation(), ShapeAnalysis::Scope::Block);
    SmallVector<std::pair<scf::ForOp, bool>> loops;
    for (auto loop : collect<scf::ForOp>(getOperation()))
      if (!hasBlockSync(loop) && !loop->getParentOfType<SerialOp>() &&
          getTrackedWidth(loop.getStep().getType()) >= 32)
        loops.emplace_back(loop, shapes.isDivergent(loop));
    // Inner loops come first, and an outer one counts only once they are gone.
    for (auto [loop, isDivergent] : loops)
      if (collect<LoopLikeOpInterface>(loop).size() == 1)
        plan(loop, isDivergent);
  }
};
} // namespace
