// Builds reductions over the lanes of a subgroup.

#include "SubgroupBuilder.h"

using namespace mlir;
using namespace heddle;

using Kind = gpu::AllReduceOperation;

Value SubgroupBuilder::lane(Type type) {
  return castInteger(make<gpu::LaneIdOp>(IntegerAttr()), type);
}

Value SubgroupBuilder::activeLanes() {
  Type type = traits.size > 32 ? getI64Type() : getI32Type();
  auto ballot = make<gpu::SubgroupReduceOp>(
      make<arith::ShLIOp>(integer(type, 1), lane(type)), Kind::OR,
      /*uniform=*/false);
  ballot->setAttr(kBallotAttr, getUnitAttr());
  return ballot;
}

Value SubgroupBuilder::read(Value value, gpu::ShuffleMode mode, Value offset) {
  return make<gpu::ShuffleOp>(value, offset, i32(traits.size), mode)
      .getShuffleResult();
}

/// A region need not commute, and both lanes must get the same result.
Value SubgroupBuilder::combineAcross(Value own, Value other, int64_t distance) {
  if (getReductionKind(reduction))
    return combine(*this, reduction, own, other);
  Value isLow = compare(Predicate::eq, bitAnd(lane(getI32Type()), distance), 0);
  Values ordered = select(isLow, Values{own, other}, {other, own});
  return combine(*this, reduction, ordered[0], ordered[1]);
}

Value SubgroupBuilder::reduceAll(Value value, int64_t span, int64_t stride) {
  for (int64_t distance = span / 2; distance >= stride; distance /= 2)
    value = combineAcross(
        value, read(value, gpu::ShuffleMode::XOR, i32(distance)), distance);
  return value;
}

/// The same butterfly. Before the step at `distance`, the lanes of a span that
/// agree modulo twice the distance hold one value, so any that is active can
/// stand in for an absent partner.
Value SubgroupBuilder::reduceSome(Value value, Value mask, int64_t span,
                                  int64_t stride) {
  Type type = mask.getType();
  Value self = lane(type);
  for (int64_t distance = span / 2; distance >= stride; distance /= 2) {
    uint64_t agreeing = 0;
    for (int64_t bit = 0; bit < span; bit += 2 * distance)
      agreeing |= uint64_t{1} << bit;
    Value first = bitAnd(make<arith::XOrIOp>(self, integer(type, distance)),
                         ~(span - 2 * distance));
    Value partners =
        bitAnd(mask, make<arith::ShLIOp>(
                         integer(type, static_cast<int64_t>(agreeing)), first));
    Value hasPartner = compare(Predicate::ne, partners, 0);
    Value source =
        select(hasPartner, make<math::CountTrailingZerosOp>(partners), self);
    Value other =
        read(value, gpu::ShuffleMode::IDX, castInteger(source, getI32Type()));
    value = ifElse(
                hasPartner, value.getType(),
                [&] { return Values{combineAcross(value, other, distance)}; },
                [&] { return Values{value}; })
                .front();
  }
  return value;
}

bool SubgroupBuilder::isNative(Type type) const {
  std::optional<Kind> kind = getReductionKind(reduction);
  if (!kind || kind == Kind::MUL || !traits.nativeIntegers)
    return false;
  if (type.isSignlessInteger())
    return type.getIntOrFloatBitWidth() <= 32;
  return kind != Kind::ADD && (type.isF32() || type.isF16() || type.isBF16());
}

/// Floats sort as their bits do, once those of negative ones are flipped. A NaN
/// becomes the integer that wins or loses against all, which is a NaN too.
Value SubgroupBuilder::reduceAsIntegers(Value value, Kind kind) {
  auto flip = [&](Value bits) -> Value {
    return make<arith::XOrIOp>(
        bits, bitAnd(make<arith::ShRSIOp>(bits, i32(31)), INT32_MAX));
  };
  bool isMax = kind == Kind::MAXNUMF || kind == Kind::MAXIMUMF;
  bool nanWins = kind == Kind::MINIMUMF || kind == Kind::MAXIMUMF;
  Value isNan = make<arith::CmpFOp>(arith::CmpFPredicate::UNO, value, value);
  Value key = flip(make<arith::BitcastOp>(getI32Type(), value));
  key = select(isNan, i32(isMax == nanWins ? INT32_MAX : INT32_MIN), key);
  key = reduceNatively(key, isMax ? Kind::MAXSI : Kind::MINSI);
  return make<arith::BitcastOp>(getF32Type(), flip(key));
}

Value SubgroupBuilder::reduceNatively(Value value, Kind kind) {
  auto native = [&](Value wide) -> Value {
    return make<gpu::SubgroupReduceOp>(wide, kind, /*uniform=*/false);
  };
  Type type = value.getType();
  if (type.isInteger())
    return castInteger(
        native(castInteger(value, getI32Type(),
                           kind == Kind::MINSI || kind == Kind::MAXSI)),
        type);
  Value wide = castFloat(value, getF32Type());
  return castFloat(
      traits.nativeExtrema ? native(wide) : reduceAsIntegers(wide, kind), type);
}

Value SubgroupBuilder::reduce(Value value, Lanes lanes, int64_t clusterSize,
                              int64_t stride) {
  std::optional<Kind> kind = getReductionKind(reduction);
  if (kind && clusterSize == traits.size && isNative(value.getType()))
    return reduceNatively(value, *kind);
  int64_t span = clusterSize * stride;
  if (lanes == Lanes::All || clusterSize == 1)
    return reduceAll(value, span, stride);
  Value mask = activeLanes();
  if (lanes == Lanes::Few)
    return reduceSome(value, mask, span, stride);
  auto all =
      static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(traits.size));
  return ifElse(
             compare(Predicate::eq, mask, all), value.getType(),
             [&] { return Values{reduceAll(value, span, stride)}; },
             [&] { return Values{reduceSome(value, mask, span, stride)}; })
      .front();
}
