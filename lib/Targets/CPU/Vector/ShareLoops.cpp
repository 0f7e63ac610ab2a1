// Gives loops whose bounds differ by thread one counter for the whole block.

#include "ThreadRanges.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_SHARELOOPS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// The body is copied, and so are the loops in it.
static constexpr int64_t kMaxCopiedOps = 256;
/// So few rounds stay in the cache, in whichever order they run.
static constexpr uint64_t kFewRounds = 8;

/// Runs the rounds that lie `from` to `to` past each thread's own lower bound.
/// `guard`, if given, says of such a distance whether the thread takes part.
static scf::ForOp buildRounds(CodeBuilder &b, scf::ForOp loop, Value from,
                              Value to, ValueRange inits,
                              function_ref<Value(Value)> guard = {}) {
  scf::ForOp rounds;
  b.forLoop(from, to, loop.getStep(), inits,
            [&](Value distance, ValueRange carried) {
              rounds = cast<scf::ForOp>(b.getBlock()->getParentOp());
              rounds.setUnsignedCmp(true);
              auto body = [&] {
                return b.inlineCopy(
                    loop.getRegion(),
                    concat({b.add(loop.getLowerBound(), distance), carried}));
              };
              return guard ? b.ifElse(guard(distance), carried.getTypes(), body,
                                      [&] { return Values(carried); })
                           : body();
            });
  return rounds;
}

/// A loop whose bounds are a constant apart has one length in all threads.
static bool shareLength(scf::ForOp loop) {
  LinearForm lower = LinearForm::of(loop.getLowerBound());
  LinearForm upper = LinearForm::of(loop.getUpperBound());
  auto length = static_cast<int64_t>(static_cast<uint64_t>(upper.constant) -
                                     lower.constant);
  if (lower.terms != upper.terms || !lower.isExact || !upper.isExact ||
      length <= 0 || length > INT32_MAX)
    return false;
  // A bound that overflows leaves an empty loop.
  CodeBuilder b(loop);
  Type type = loop.getStep().getType();
  replaceOp(
      loop,
      b.ifElse(
          b.compare(getOrder(loop), loop.getLowerBound(), loop.getUpperBound()),
          loop.getResultTypes(),
          [&]() -> Values {
            return buildRounds(b, loop, b.zero(type), b.integer(type, length),
                               loop.getInitArgs())
                .getResults();
          },
          [&] { return Values(loop.getInitArgs()); }));
  return true;
}

/// Whether the threads should take each round together, so that the block walks
/// through memory in order.
static bool isWorthInterchanging(scf::ForOp rounds) {
  std::optional<APInt> count = rounds.getStaticTripCount();
  auto isCounter = [&](Value value) {
    return value == rounds.getInductionVar();
  };
  return (!count || count->ugt(kFewRounds)) &&
         BlockSize::of(rounds->getParentOfType<gpu::GPUFuncOp>()).maxThreads() >
             abi::kSubgroupSize &&
         llvm::any_of(collectAccesses(rounds), [&](const Access &access) {
           return !isInBlockBuffer(access.pointer) &&
                  getStride(access.pointer, isCounter) != 0;
         });
}

/// The rounds that all threads take need no test. The few after them have one.
static void shareCounter(scf::ForOp loop, ThreadRanges::Interval start,
                         bool mayInterchange) {
  CodeBuilder b(loop);
  Value step = loop.getStep();
  Value zero = b.zero(step.getType());
  auto excess = [&](Predicate order, Value from, Value to) {
    return b.createOrFold<arith::SelectOp>(b.compare(order, from, to),
                                           b.sub(to, from), zero);
  };
  Value longest = excess(getOrder(loop), start.low, loop.getUpperBound());
  Value shortest = excess(Predicate::ult, start.span, longest);
  scf::ForOp together =
      buildRounds(b, loop, zero, shortest, loop.getInitArgs());
  if (mayInterchange && isWorthInterchanging(together))
    CodeBuilder(together.getBody()->getTerminator()).make<gpu::BarrierOp>();

  Value reached = b.mul(b.udiv(b.add(shortest, b.add(step, -1)), step), step);
  Value lead = b.sub(loop.getLowerBound(), start.low);
  replaceOp(loop, buildRounds(b, loop, reached, longest, together.getResults(),
                              [&](Value distance) {
                                return b.compare(Predicate::ult, lead,
                                                 b.sub(longest, distance));
                              })
                      .getResults());
}

static bool isReachedByAll(Operation *op, const ShapeAnalysis &shapes) {
  Operation *parent = op->getParentOp();
  return isa<gpu::GPUFuncOp>(parent) ||
         (isa<scf::IfOp, scf::ForOp, scf::WhileOp>(parent) &&
          !shapes.isDivergent(parent) && isReachedByAll(parent, shapes));
}

namespace {
/// What to do with a loop. All are planned before any is rewritten.
struct Plan {
  scf::ForOp loop;
  std::optional<ThreadRanges::Interval> start;
  bool mayInterchange;
};
} // namespace

static Plan plan(scf::ForOp loop, const ShapeAnalysis &shapes) {
  Plan plan = {loop, {}, isReachedByAll(loop, shapes)};
  if (shapes[loop.getUpperBound()].isSurelyUniform())
    plan.start = ThreadRanges(loop, shapes)
                     .get(loop.getLowerBound(), !loop.getUnsignedCmp());
  // Starts that lie many steps apart would leave many rounds to test.
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  if (plan.start && step &&
      getConstantIntValue(plan.start->span).value_or(0) / 2 >= *step)
    plan.start.reset();
  return plan;
}

namespace {
struct ShareLoopsPass : heddle::impl::ShareLoopsBase<ShareLoopsPass> {
  void runOnOperation() override {
    ShapeAnalysis shapes(getOperation(), ShapeAnalysis::Scope::Block);
    SmallVector<Plan> plans;
    for (auto loop : collect<scf::ForOp>(getOperation()))
      if (shapes.isDivergent(loop) &&
          shapes[loop.getStep()].isSurelyUniform() &&
          getTrackedWidth(loop.getStep().getType()) >= 32 &&
          !hasBlockSync(loop) && !loop->getParentOfType<SerialOp>())
        plans.push_back(plan(loop, shapes));
    for (auto [loop, start, mayInterchange] : plans)
      if (!shareLength(loop) && start && !hasBlockSync(loop) &&
          countOps(loop) <= kMaxCopiedOps)
        shareCounter(loop, *start, mayInterchange);
  }
};
} // namespace
