// Runs ops that have no vector form for one lane after another.

#include "Widener.h"

using namespace mlir;
using namespace heddle;

Values Widener::forEachLane(Value mask, ValueRange inits,
                            function_ref<Values(Value, ValueRange)> body) {
  if (!mask)
    return b.forLoop(b.index(0), b.index(width), b.index(1), inits, body);
  Values state =
      concat({b.castInteger(bitsOf(b, mask), b.getI64Type(), false), inits});
  state = b.whileLoop(
      state, ValueRange(state).getTypes(),
      [&](ValueRange in) {
        Values next =
            body(b.make<math::CountTrailingZerosOp>(in[0]), in.drop_front());
        Value rest = b.make<arith::AndIOp>(in[0], b.add(in[0], -1));
        return concat({b.compare(Predicate::ne, rest, 0), rest, next});
      },
      [](ValueRange next) { return next; });
  return ValueRange(state).drop_front();
}

Values Widener::emitSlowly(Operation *op, Value mask) {
  ++numSerial;
  remarkSlow(op->getLoc(), "this runs one thread at a time");
  return emitLaneByLane(op, mask);
}

/// Whether a lane gets the result of `maker` sooner by running it again, just
/// before `user`, than out of a vector.
static bool isWorthRepeating(Operation *maker, Operation *user) {
  if (isa_and_present<LLVM::GEPOp, arith::IndexCastOp, arith::IndexCastUIOp,
                      arith::ExtSIOp, arith::ExtUIOp>(maker))
    return true;
  std::optional<Access> load = maker ? Access::of(maker) : std::nullopt;
  if (!load || maker->getBlock() != user->getBlock())
    return false;
  constexpr int kMaxDistance = 32;
  Operation *op = maker;
  for (int distance = 0; op != user && distance < kMaxDistance; ++distance) {
    op = op->getNextNode();
    if (conflicts(op, *load))
      return false;
  }
  return op == user;
}

Values Widener::emitLaneByLane(Operation *op, Value mask) {
  llvm::SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  llvm::MapVector<Value, Value> spilled;
  llvm::SetVector<Operation *> recomputed;
  IRMapping mapping;
  llvm::MapVector<Value, int64_t> strided;
  std::function<void(Value)> prepare = [&](Value value) {
    Operation *maker = value.getDefiningOp();
    const Shape &shape = shapes[value];
    if (shape.isSurelyUniform()) {
      mapping.map(value, scalar(value));
    } else if (std::optional<int64_t> stride = shape.getStride();
               stride && !shape.isGuessed()) {
      strided[value] = *stride;
    } else if (isWorthRepeating(maker, op)) {
      llvm::for_each(maker->getOperands(), prepare);
      recomputed.insert(maker);
    } else if (!spilled.contains(value)) {
      spilled[value] = b.spill(vector(value));
    }
  };
  llvm::for_each(inputs, prepare);
  Values outputs = llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
    return b.stackSlot(vectorOf(type));
  });

  forEachLane(mask, {}, [&](Value lane, ValueRange) {
    for (auto [value, slot] : spilled)
      mapping.map(value, b.load(value.getType(),
                                b.advance(slot, value.getType(), lane)));
    for (auto [value, stride] : strided) {
      Value distance = b.mul(lane, stride);
      mapping.map(
          value,
          value.getType().isIntOrIndex()
              ? b.add(scalar(value), b.castInteger(distance, value.getType()))
              : b.advance(scalar(value), b.getI8Type(), distance));
    }
    for (Operation *maker : recomputed)
      b.clone(*maker, mapping);
    for (auto [result, slot] :
         llvm::zip(b.clone(*op, mapping)->getResults(), outputs))
      b.store(result, b.advance(slot, result.getType(), lane));
    return Values();
  });
  Values results;
  for (auto [type, slot] : llvm::zip(op->getResultTypes(), outputs))
    results.push_back(b.load(vectorOf(type), slot));
  return results;
}
