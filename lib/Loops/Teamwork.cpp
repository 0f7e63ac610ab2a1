// Shares sequential code out among the threads of a block.

#include "Teamwork.h"
#include "Accumulators.h"
#include "Dependences.h"
#include "Mapping.h"
#include "heddle/Support/Reductions.h"

using namespace mlir;
using namespace heddle;

/// A shorter loop would leave most of a subgroup idle.
static constexpr int64_t kLeastRounds = 16;

static int64_t guessRounds(Loop loop) {
  std::optional<APInt> count = loop.getStaticTripCount();
  return count ? static_cast<int64_t>(count->getLimitedValue(INT32_MAX))
               : INT32_MAX;
}

static bool canShare(Operation *op) {
  auto loop = dyn_cast<Loop>(op);
  return loop && loop.getInductionVar().getType().isIndex() &&
         guessRounds(loop) >= kLeastRounds && carriesOnlyReductions(loop) &&
         (loop->hasAttr(kParallelAttr) || !findDependence(loop, loop));
}

/// Whether `op` holds a loop that is better to share than `op` itself.
static bool holdsBetterLoop(Operation *op, bool isShareable) {
  int64_t own = isShareable ? countContiguous(cast<Loop>(op)) : 0;
  return isa<Loop, scf::IfOp>(op) && findOp(op, [&](Operation *inner) {
           auto loop = dyn_cast<Loop>(inner);
           return loop && inner != op && countContiguous(loop) > own &&
                  canShare(loop);
         });
}

bool Teamwork::visit(Block &block, bool repeats) {
  // The ops since the last barrier that touch memory.
  SmallVector<Operation *> pending;
  auto areOnOneThread = [&](Operation *first, Operation *second) {
    return llvm::is_contained(forLeader, first) &&
           llvm::is_contained(forLeader, second);
  };
  auto conflicts = [&](Operation *first, Operation *second) {
    auto isShared = [&](Operation *op) {
      return llvm::is_contained(shared, op);
    };
    bool areInStep = isShared(first) && isShared(second) &&
                     isEqualConstantIntOrValue(cast<Loop>(first).getStep(),
                                               cast<Loop>(second).getStep());
    return !areOnOneThread(first, second) &&
           mayConflict(first, second, /*inSameRound=*/!areInStep);
  };
  for (Operation &op : block.without_terminator()) {
    // Each thread would get its own.
    if (isa<memref::AllocaOp>(op))
      return false;
    bool isShareable = canShare(&op);
    if (holdsBetterLoop(&op, isShareable)) {
      for (Region &region : op.getRegions())
        if (!region.empty() && !visit(region.front(), isa<Loop>(op)))
          return false;
    } else if (isShareable) {
      shared.push_back(cast<Loop>(op));
    } else if (mayWrite(&op)) {
      if (op.getNumResults() > 0)
        return false;
      forLeader.push_back(&op);
    } else if (isMemoryEffectFree(&op)) {
      continue;
    }
    if (llvm::any_of(pending, [&](Operation *earlier) {
          return conflicts(earlier, &op);
        })) {
      afterBarrier.push_back(&op);
      pending.clear();
    }
    pending.push_back(&op);
  }
  if (repeats && mayWrite(block.getParentOp()))
    afterBarrier.push_back(block.getTerminator());
  return true;
}

std::optional<Teamwork> Teamwork::plan(Block &body) {
  Teamwork plan;
  if (!plan.visit(body, /*repeats=*/false) || plan.shared.empty())
    return std::nullopt;
  return plan;
}

int64_t Teamwork::getContiguous() const {
  return llvm::sum_of(llvm::map_range(shared, countContiguous));
}

int64_t Teamwork::getMostRounds() const {
  return *llvm::max_element(llvm::map_to_vector(shared, guessRounds));
}

static Type getReducedType(CodeBuilder &b, Type type) {
  return type.isIndex() ? b.getI64Type() : type;
}

Value heddle::getNeutral(CodeBuilder &b, gpu::AllReduceOperation kind,
                         Type type) {
  Value identity = getIdentity(b, kind, getReducedType(b, type));
  return type.isIndex() ? b.castInteger(identity, type) : identity;
}

Value heddle::reduceOverBlock(CodeBuilder &b, gpu::AllReduceOperation kind,
                              Value value) {
  Type type = value.getType();
  Value total = b.make<gpu::AllReduceOp>(
      type.isIndex() ? b.castInteger(value, b.getI64Type()) : value,
      b.getAttr<gpu::AllReduceOperationAttr>(kind), /*uniform=*/true);
  return type.isIndex() ? b.castInteger(total, type) : total;
}

static void share(Loop loop, Value thread, int64_t threads) {
  dropOverflowFlags(loop);
  CodeBuilder b(loop);
  loop.setLowerBound(getCounter(b, loop, thread));
  loop.setStep(b.mul(loop.getStep(), threads));
  CodeBuilder after(loop->getNextNode());
  for (auto [position, start] : llvm::enumerate(loop.getInitArgsMutable())) {
    gpu::AllReduceOperation kind = Reduction::find(loop, position)->kind;
    Value part = loop.getResult(position);
    auto uses = llvm::to_vector(llvm::make_pointer_range(part.getUses()));
    Value total =
        combine(after, kind, start.get(), reduceOverBlock(after, kind, part));
    for (OpOperand *use : uses)
      use->set(total);
    start.set(getNeutral(b, kind, part.getType()));
  }
}

void Teamwork::apply(Value thread, int64_t threads) const {
  for (Operation *op : afterBarrier)
    CodeBuilder(op).make<gpu::BarrierOp>();
  for (Loop loop : shared)
    share(loop, thread, threads);
  for (Operation *op : forLeader) {
    CodeBuilder b(op);
    b.ifThen(b.compare(Predicate::eq, thread, 0), [&] { b.clone(*op); });
    op->erase();
  }
}
