// Moves barriers out of control flow that varies by thread.

#include "heddle/Transforms/Convergence.h"
#include "heddle/Transforms/MaskedLoops.h"

using namespace mlir;
using namespace heddle;

namespace {
/// The threads that would really be at some point of the program.
struct Present {
  /// Null for all of them.
  Value predicate;
  /// Whether at least one is known to be.
  bool any = true;
};

/// Copies the kernel's code, so that all threads pass every barrier.
class Converger {
public:
  Converger(gpu::GPUFuncOp kernel, AnyThread anyThread,
            Participants *participants)
      : shapes(kernel, ShapeAnalysis::Scope::Block),
        b(kernel.front().getTerminator()), anyThread(anyThread),
        participants(participants) {}

  bool isDivergentSync(Operation *op) const {
    return isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op) &&
           shapes.isDivergent(op) && hasBlockSync(op);
  }

  void run(Block &body) {
    auto original =
        llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
    copy(original, {});
    for (Operation *op : llvm::reverse(original))
      op->erase();
  }

private:
  Values lookup(ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return mapping.lookupOrDefault(value); });
  }

  /// Runs `body` if `condition` holds, and maps `values` to what it returns.
  void guard(Value condition, ValueRange values, function_ref<Values()> body) {
    mapping.map(values, b.ifElse(condition, values.getTypes(), body,
                                 [&] { return b.zeros(values.getTypes()); }));
  }

  /// Returns the operands of the block's terminator.
  Values copy(Block &block, ValueRange arguments, Present present) {
    mapping.map(block.getArguments(), arguments);
    copy(llvm::to_vector(llvm::make_pointer_range(block.without_terminator())),
         present);
    return lookup(block.getTerminator()->getOperands());
  }

  void copy(ArrayRef<Operation *> ops, Present present) {
    while (!ops.empty()) {
      ArrayRef<Operation *> plain = ops.take_until(hasBlockSync);
      copyPlain(plain, present.predicate);
      ops = ops.drop_front(plain.size());
      if (!ops.empty())
        copySync(ops.consume_front(), present);
    }
  }

  /// Ops that need no guard stay outside it, where their shapes are known.
  void copyPlain(ArrayRef<Operation *> ops, Value predicate) {
    llvm::SetVector<Operation *> guarded;
    for (Operation *op : ops) {
      bool isFree = isFreeToRun(op) &&
                    llvm::none_of(op->getOperands(), [&](Value operand) {
                      return guarded.contains(operand.getDefiningOp());
                    });
      if (!predicate || isFree)
        b.clone(*op, mapping);
      else
        guarded.insert(op);
    }
    if (guarded.empty())
      return;
    Values results;
    for (Operation *op : guarded)
      llvm::append_range(results, op->getResults());
    guard(predicate, results, [&] {
      for (Operation *op : guarded)
        b.clone(*op, mapping);
      return lookup(results);
    });
  }

  void copySync(Operation *op, Present present) {
    b.setLoc(op->getLoc());
    if (isa<gpu::BarrierOp, gpu::AllReduceOp, OnceOp>(op)) {
      Operation *copy = b.clone(*op, mapping);
      if (participants)
        (*participants)[copy] = present.predicate;
      return;
    }
    auto branch = dyn_cast<scf::IfOp>(op);
    if (branch && shapes.isDivergent(op)) {
      mapping.map(op->getResults(), copyDivergent(branch, present));
    } else if (present.any) {
      mapping.map(op->getResults(), copyControlFlow(op, present));
    } else {
      // With no thread present, a loop's bounds mean nothing.
      guard(anyThread(b, present.predicate), op->getResults(),
            [&] { return copyControlFlow(op, {present.predicate}); });
    }
  }

  Values copyBranch(Region &region, Present present) {
    return region.empty() ? Values() : copy(region.front(), {}, present);
  }

  Values copyControlFlow(Operation *op, Present present) {
    Values operands = lookup(op->getOperands());
    if (auto branch = dyn_cast<scf::IfOp>(op))
      return b.ifElse(
          operands[0], op->getResultTypes(),
          [&] { return copyBranch(branch.getThenRegion(), present); },
          [&] { return copyBranch(branch.getElseRegion(), present); });
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return b.forLoopLike(loop, operands, [&](ValueRange arguments) {
        return copy(*loop.getBody(), arguments, present);
      });
    auto loop = cast<scf::WhileOp>(op);
    if (shapes.isDivergent(op))
      return copyDivergent(loop, operands, present);
    return b.whileLoop(
        operands, op->getResultTypes(),
        [&](ValueRange in) { return copy(*loop.getBeforeBody(), in, present); },
        [&](ValueRange in) { return copy(*loop.getAfterBody(), in, present); });
  }

  Values copyDivergent(scf::IfOp op, Present present) {
    Value condition = mapping.lookupOrDefault(op.getCondition());
    Values taken = copyBranch(op.getThenRegion(),
                              {b.both(present.predicate, condition), false});
    Values other =
        copyBranch(op.getElseRegion(),
                   {b.both(present.predicate, b.negate(condition)), false});
    return b.select(condition, taken, other);
  }

  /// The loop goes on while any thread is in it.
  Values copyDivergent(scf::WhileOp op, const Values &inits, Present present) {
    return buildMaskedLoop(
        b,
        {inits, llvm::to_vector(op.getResultTypes()),
         present.predicate ? present.predicate : b.boolean(true),
         b.zeros(op.getResultTypes())},
        [&](ValueRange in, Value active) {
          Values tested = copy(*op.getBeforeBody(), in, {active});
          Values passed(llvm::drop_begin(tested));
          return LoopTest{tested.front(), passed, passed};
        },
        [&](ValueRange in, Value active) {
          return copy(*op.getAfterBody(), in, {active});
        },
        [&](Value active) { return anyThread(b, active); });
  }

  ShapeAnalysis shapes;
  CodeBuilder b;
  IRMapping mapping;
  AnyThread anyThread;
  Participants *participants;
};
} // namespace

static bool hasBarrier(Region &region) {
  return region.walk([](gpu::BarrierOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

Operation *heddle::convergeBarriers(gpu::GPUFuncOp kernel, AnyThread anyThread,
                                    Participants *participants) {
  expandDivergentLoops(kernel, ShapeAnalysis::Scope::Block, hasBlockSync);
  Converger converger(kernel, anyThread, participants);
  SmallVector<Operation *> divergent = collect<Operation *>(kernel);
  llvm::erase_if(divergent,
                 [&](Operation *op) { return !converger.isDivergentSync(op); });
  for (Operation *op : divergent)
    if (isa<scf::IfOp>(op) && llvm::all_of(op->getRegions(), hasBarrier))
      return op;
  if (!divergent.empty())
    converger.run(kernel.front());
  return nullptr;
}
