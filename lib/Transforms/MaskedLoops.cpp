// Loops that threads leave at different times.

#include "heddle/Transforms/MaskedLoops.h"

using namespace mlir;
using namespace heddle;

Predicate heddle::getOrder(scf::ForOp loop) {
  return loop.getUnsignedCmp() ? Predicate::ult : Predicate::slt;
}

void heddle::expandToWhile(scf::ForOp loop) {
  CodeBuilder b(loop);
  Values inits = {b.zero(loop.getStep().getType())};
  llvm::append_range(inits, loop.getInitArgs());
  auto getCounter = [&](ValueRange state) {
    return b.add(loop.getLowerBound(), state.front());
  };
  Values results = b.whileLoop(
      inits, ValueRange(inits).getTypes(),
      [&](ValueRange state) {
        Values tested = {
            b.compare(getOrder(loop), getCounter(state), loop.getUpperBound())};
        llvm::append_range(tested, state);
        return tested;
      },
      [&](ValueRange state) {
        Values arguments = state;
        arguments.front() = getCounter(state);
        Values next = b.inlineCopy(loop.getRegion(), arguments);
        next.insert(next.begin(), b.add(state.front(), loop.getStep()));
        return next;
      });
  replaceOp(loop, ValueRange(results).drop_front());
}

void heddle::expandDivergentLoops(gpu::GPUFuncOp kernel,
                                  ShapeAnalysis::Scope scope,
                                  function_ref<bool(Operation *)> test) {
  SmallVector<scf::ForOp> loops = collect<scf::ForOp>(kernel);
  ShapeAnalysis shapes(kernel, scope);
  llvm::erase_if(loops, [&](scf::ForOp loop) {
    return !shapes.isDivergent(loop) || !test(loop);
  });
  llvm::for_each(loops, expandToWhile);
}

Values heddle::buildMaskedLoop(CodeBuilder &b, const MaskedLoop &loop,
                               function_ref<LoopTest(ValueRange, Value)> before,
                               function_ref<Values(ValueRange, Value)> after,
                               function_ref<Value(Value)> any) {
  // Both regions take who is active, then the results, then their own values.
  Values inits = concat({loop.active, loop.results});
  size_t numOurs = inits.size();
  SmallVector<Type> passed(ValueRange(inits).getTypes());
  passed.append(loop.passedTypes);
  inits.append(loop.inits);
  Values state = b.whileLoop(
      inits, passed,
      [&](ValueRange in) {
        LoopTest test = before(in.drop_front(numOurs), in[0]);
        Values results =
            b.select(in[0], test.results, in.slice(1, numOurs - 1));
        Value staying = b.both(in[0], test.condition);
        return concat({any(staying), staying, results, test.passed});
      },
      [&](ValueRange in) {
        return concat(
            {in.take_front(numOurs), after(in.drop_front(numOurs), in[0])});
      });
  return ValueRange(state).slice(1, numOurs - 1);
}
