// Chooses the regions in which several groups of lanes run side by side.

#include "Interleaver.h"
#include "Layout.h"
#include "ThreadRanges.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PLANINTERLEAVING
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Two arithmetic units, each four cycles deep, need so many separate chains.
static constexpr int64_t kChains = 8;
static constexpr int64_t kMaxTransposedRows = 16;
static constexpr int64_t kMaxInterleavedOps = 640;

namespace {
/// A divergent branch that all threads of most blocks take the same way.
struct Guard {
  scf::IfOp op;
  bool expected;
  Value holds;
};

/// Looks for work that interleaving speeds up, and for the guards around it.
class Survey {
public:
  Survey(ThreadsOp region, const ShapeAnalysis &shapes, int64_t width,
         int64_t vectorBits)
      : shapes(shapes), ranges(region, shapes), width(width),
        vectorBits(vectorBits) {
    for (Operation &op : getIndependentOps(region))
      visit(&op);
  }

  /// How many groups would hide the latency of the loops.
  int64_t groups = 1;
  /// An access is scattered within a row, but the next row's lies next to it.
  bool transposes = false;
  SmallVector<Guard> guards;

private:
  /// These return whether they found anything.
  bool visit(Block *block) {
    return block && llvm::count_if(
                        *block, [&](Operation &op) { return visit(&op); }) > 0;
  }

  bool visit(Operation *op) {
    if (std::optional<Access> access = Access::of(op)) {
      bool found = isScattered(*access) &&
                   getThreadStride(access->pointer, gpu::Dimension::y) ==
                       getByteSize(access->type);
      transposes |= found;
      return found;
    }
    if (!isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op))
      return false;
    if (shapes.isDivergent(op))
      return isa<scf::IfOp>(op) && visitGuard(cast<scf::IfOp>(op));
    bool found = false;
    for (Region &region : op->getRegions())
      found |= visit(region.empty() ? nullptr : &region.front());
    return found || (!isa<scf::IfOp>(op) && visitLoop(op));
  }

  bool visitGuard(scf::IfOp op) {
    bool expected =
        !op.elseBlock() || op.thenBlock()->getOperations().size() >=
                               op.elseBlock()->getOperations().size();
    Value holds = ranges.holdsForAll(op.getCondition(), expected);
    if (!holds || matchPattern(holds, m_Zero()) ||
        !visit(expected ? op.thenBlock() : op.elseBlock()))
      return false;
    guards.push_back({op, expected, holds});
    return true;
  }

  bool visitLoop(Operation *loop) {
    // Gathers leave time enough for any arithmetic.
    if (llvm::any_of(collectAccesses(loop), isScattered))
      return false;
    int64_t registers = 0;
    for (Value carried : loop->getResults())
      if (shapes[carried].isVarying())
        registers += llvm::divideCeilSigned(
            8 * getByteSize(carried.getType()) * width, vectorBits);
    int64_t wanted = registers ? kChains / registers : 1;
    groups = std::max(groups, wanted);
    return wanted > 1;
  }

  const ShapeAnalysis &shapes;
  ThreadRanges ranges;
  int64_t width;
  int64_t vectorBits;
};

struct Plan {
  ThreadsOp region;
  int64_t alongX = 1, alongY = 1;
  SmallVector<Guard> guards;
};
} // namespace

static int64_t getLargestDivisor(int64_t number, int64_t limit) {
  int64_t divisor = std::max<int64_t>(1, std::min(number, limit));
  while (number % divisor != 0)
    --divisor;
  return divisor;
}

static Plan plan(ThreadsOp region, const ShapeAnalysis &shapes,
                 int64_t vectorBits) {
  Layout layout = Layout::choose(region, shapes, vectorBits);
  Survey survey(region, shapes, layout.width, vectorBits);
  Plan plan = {.region = region, .guards = survey.guards};
  // What threads print keeps their order.
  if (findOp(region, llvm::IsaPred<ExternCallOp>))
    return plan;
  int64_t most = kMaxInterleavedOps / countOps(region);
  int64_t groups = layout.row / layout.width;
  plan.alongX = getLargestDivisor(groups, std::min(most, survey.groups));
  // Subgroups must finish in order, for the sake of reductions.
  if (!layout.byRows || (layout.hasSubgroups && groups != 1))
    return plan;
  int64_t rows =
      BlockSize::of(region->getParentOfType<gpu::GPUFuncOp>()).dims[1];
  plan.alongY = getLargestDivisor(
      rows,
      std::min(most, survey.transposes ? kMaxTransposedRows : survey.groups));
  (plan.alongY >= plan.alongX ? plan.alongX : plan.alongY) = 1;
  return plan;
}

/// Blocks that pass all the guards run a version without them.
static void apply(Plan &plan) {
  if (!plan.guards.empty()) {
    CodeBuilder b(plan.region);
    Value allPass = b.boolean(true);
    for (const Guard &guard : plan.guards)
      allPass = b.both(allPass, guard.holds);
    auto here = [&](Operation *op) {
      op->moveBefore(b.getBlock(), b.getBlock()->end());
      return Values();
    };
    b.ifElse(
        allPass, {}, [&] { return here(plan.region); },
        [&] {
          b.clone(*plan.region);
          return Values();
        });
    for (Guard &guard : plan.guards)
      guard.op.getConditionMutable().assign(
          CodeBuilder(guard.op).boolean(guard.expected));
  }
  plan.region.setInterleaveX(plan.alongX);
  plan.region.setInterleaveY(plan.alongY);
}

namespace {
struct PlanInterleavingPass
    : heddle::impl::PlanInterleavingBase<PlanInterleavingPass> {
  using Base::Base;

  void runOnOperation() override {
    ShapeAnalysis shapes(getOperation(), ShapeAnalysis::Scope::Block);
    auto plans = llvm::map_to_vector(
        collect<ThreadsOp>(getOperation()),
        [&](ThreadsOp region) { return plan(region, shapes, vectorBits); });
    for (Plan &plan : plans)
      if (plan.alongX * plan.alongY > 1)
        apply(plan);
  }
};
} // namespace
