// Widens branches and loops.

#include "Widener.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace heddle;

/// Up to this many ops, running a branch for nothing costs less than a test.
static constexpr unsigned kMaxUntestedOps = 12;

/// Each op with two versions copies all that it holds, so deep ones have one.
static constexpr int kMaxVersionedDepth = 8;

static bool isCheap(Block *branch) {
  return !branch ||
         (llvm::hasNItemsOrLess(*branch, kMaxUntestedOps) &&
          llvm::all_of(*branch, [](Operation &op) {
            return isFreeToRun(&op) &&
                   isa<arith::ArithDialect, scf::SCFDialect>(op.getDialect());
          }));
}

Values Widener::emitBody(Block *block, ValueRange arguments, ValueRange targets,
                         Value mask) {
  if (!block)
    return {};
  define(block->getArguments(), arguments);
  emit(*block, mask);
  return formFor(
      targets, block->getTerminator()->getOperands().take_back(targets.size()));
}

Values Widener::emitIf(scf::IfOp op, Value mask) {
  SmallVector<Type> types = typesFor(op.getResults());
  auto together = [&](Value condition) {
    return b.ifElse(
        condition, types,
        [&] { return emitBody(op.thenBlock(), {}, op.getResults(), mask); },
        [&] { return emitBody(op.elseBlock(), {}, op.getResults(), mask); });
  };
  Value condition = op.getCondition();
  const Shape &shape = shapes[condition];
  if (shape.isSurelyUniform())
    return together(scalar(condition));
  // Only unmasked code gets two versions, or nesting would double it each time.
  if (mask || versionedDepth == kMaxVersionedDepth ||
      (!shape.isVarying() && !shape.isUniform()) ||
      (isCheap(op.thenBlock()) && isCheap(op.elseBlock())))
    return emitMaskedIf(op, mask);

  llvm::SaveAndRestore deeper(versionedDepth, versionedDepth + 1);
  Value agree = holds(condition);
  Value choice;
  if (shape.isUniform()) {
    choice = scalar(condition);
  } else {
    Value bits = bitsOf(b, vector(condition));
    choice = b.compare(Predicate::eq, bits, -1);
    agree = b.make<arith::OrIOp>(choice, b.compare(Predicate::eq, bits, 0));
  }
  return b.ifElse(
      agree, types, [&] { return together(choice); },
      [&] { return emitMaskedIf(op, mask); });
}

Values Widener::emitMaskedIf(scf::IfOp op, Value mask) {
  SmallVector<Type> types = typesFor(op.getResults());
  auto emitBranch = [&](Block *branch, Value taken) {
    Value active = b.both(mask, taken);
    auto body = [&] { return emitBody(branch, {}, op.getResults(), active); };
    if (isCheap(branch))
      return body();
    return b.ifElse(anyLane(b, active), types, body,
                    [&] { return b.zeros(types); });
  };
  Value condition = vector(op.getCondition());
  Values onTrue = emitBranch(op.thenBlock(), condition);
  return b.select(condition, onTrue,
                  emitBranch(op.elseBlock(), b.negate(condition)));
}

/// The divergent ones are scf.while by now.
Values Widener::emitFor(scf::ForOp op, Value mask) {
  Values bounds = {scalar(op.getLowerBound()), scalar(op.getUpperBound()),
                   scalar(op.getStep())};
  ValueRange carried = op.getRegionIterArgs();
  return b.forLoopLike(op, concat({bounds, formFor(carried, op.getInitArgs())}),
                       [&](ValueRange arguments) {
                         return emitBody(op.getBody(), arguments, carried,
                                         mask);
                       });
}

Values Widener::emitWhile(scf::WhileOp op, Value mask) {
  ValueRange tested = op.getBeforeArguments();
  ValueRange passed = op.getAfterArguments();
  Value condition = op.getConditionOp().getCondition();
  Values inits = formFor(tested, op.getInits());
  if (!shapes.isDivergent(op))
    return b.whileLoop(
        inits, typesFor(passed),
        [&](ValueRange in) {
          Values out = emitBody(op.getBeforeBody(), in, passed, mask);
          return concat({scalar(condition), out});
        },
        [&](ValueRange in) {
          return emitBody(op.getAfterBody(), in, tested, mask);
        });

  if (mask || versionedDepth == kMaxVersionedDepth ||
      !shapes[condition].isUniform() ||
      !llvm::all_of(*op.getBeforeBody(), [](Operation &inner) {
        return isMemoryEffectFree(&inner);
      }))
    return emitMaskedWhile(op, inits, mask);

  // Rounds in which the lanes agree need no mask. At the first in which they do
  // not, the masked loop starts over from that round's test.
  llvm::SaveAndRestore deeper(versionedDepth, versionedDepth + 1);
  SmallVector<Type> types = {b.getI1Type()};
  types.append(typesFor(tested));
  size_t numOurs = types.size();
  types.append(typesFor(passed));
  Values state = b.whileLoop(
      inits, types,
      [&](ValueRange in) {
        Values out = emitBody(op.getBeforeBody(), in, passed, {});
        Value agree = holds(condition);
        return concat({b.both(agree, scalar(condition)), agree, in, out});
      },
      [&](ValueRange in) {
        return emitBody(op.getAfterBody(), in.drop_front(numOurs), tested, {});
      });
  return b.ifElse(
      state.front(), typesFor(op.getResults()),
      [&] {
        define(passed, ValueRange(state).drop_front(numOurs));
        return formFor(op.getResults(), passed);
      },
      [&] {
        return emitMaskedWhile(op, ValueRange(state).slice(1, numOurs - 1), {});
      });
}

Values Widener::emitMaskedWhile(scf::WhileOp op, const Values &inits,
                                Value mask) {
  ValueRange passed = op.getAfterArguments();
  scf::ConditionOp test = op.getConditionOp();
  return buildMaskedLoop(
      b,
      {inits, typesFor(passed), mask ? mask : broadcast(b.boolean(true)),
       b.zeros(typesFor(op.getResults()))},
      [&](ValueRange in, Value active) {
        Values out = emitBody(op.getBeforeBody(), in, passed, active);
        return LoopTest{vector(test.getCondition()), out,
                        formFor(op.getResults(), test.getArgs())};
      },
      [&](ValueRange in, Value active) {
        return emitBody(op.getAfterBody(), in, op.getBeforeArguments(), active);
      },
      [&](Value active) { return anyLane(b, active); });
}
