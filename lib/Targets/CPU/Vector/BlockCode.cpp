// Pieces that the vector engine's passes share.

#include "BlockCode.h"

using namespace mlir;
using namespace heddle;

Value heddle::makeBlockBuffer(CodeBuilder &b, Type element, int64_t count) {
  return CodeBuilder(b.getLoc(), &b.getFunction().front())
      .make<BlockBufferOp>(getByteSize(element) * count);
}

void heddle::initializeBlockBuffer(Value buffer,
                                   function_ref<void(CodeBuilder &)> fill) {
  CodeBuilder b(buffer.getDefiningOp()->getNextNode());
  b.region<OnceOp>({}, [&] {
    fill(b);
    return Values();
  });
}

Value heddle::bitsOf(CodeBuilder &b, Value mask) {
  return b.make<LLVM::BitcastOp>(
      b.getIntegerType(cast<VectorType>(mask.getType()).getNumElements()),
      mask);
}

Value heddle::anyLane(CodeBuilder &b, Value mask) {
  return b.compare(Predicate::ne, bitsOf(b, mask), 0);
}

Value heddle::loadVector(CodeBuilder &b, VectorType type, Value pointer,
                         Value mask) {
  if (!mask)
    return b.load(type, pointer);
  return b.make<LLVM::MaskedLoadOp>(type, pointer, mask, b.zero(type),
                                    getByteSize(type.getElementType()));
}

void heddle::storeVector(CodeBuilder &b, Value vector, Value pointer,
                         Value mask) {
  if (!mask)
    return b.store(vector, pointer);
  b.make<LLVM::MaskedStoreOp>(vector, pointer, mask,
                              getByteSize(getElementTypeOrSelf(vector)));
}

void heddle::dropPromises(Operation *op) {
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(op->getContext(), {}));
  TypeSwitch<Operation *>(op)
      .Case([](LLVM::GEPOp gep) { gep.setNoWrapFlags({}); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [](auto exact) { exact.setIsExact(false); });
}

Predicate heddle::getOrder(scf::ForOp loop) {
  return loop.getUnsignedCmp() ? Predicate::ult : Predicate::slt;
}

static void expand(scf::ForOp loop) {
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
  llvm::for_each(loops, expand);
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
