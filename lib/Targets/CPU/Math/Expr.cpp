// Lets C++ formulas emit vector code.

#include "Expr.h"
#include "heddle/Targets/CPU/Passes.h"

using namespace mlir;
using Order = arith::CmpFPredicate;

namespace heddle::formulas {

VectorType Expr::getType() const { return cast<VectorType>(value.getType()); }

int64_t Expr::getWidth() const {
  return getVectorBits(b->isa) / getType().getElementTypeBitWidth();
}

static bool isFloat(Expr x) { return x.getType().getElementType().isFloat(); }

Expr Expr::like(Expr other) const {
  if (other.value)
    return other;
  return {*b, isFloat(*this)
                  ? b->real(getType(), other.number)
                  : b->integer(getType(), static_cast<int64_t>(other.number))};
}

/// The first of `operands` that is not a number.
static Expr getModel(ArrayRef<Expr> operands) {
  return *llvm::find_if(operands, [](Expr x) { return x.value; });
}

template <typename OpT, typename... Exprs>
static Expr emit(Exprs... operands) {
  Expr model = getModel({operands...});
  Values values{model.like(operands).value...};
  return {*model.b, model.b->make<OpT>(model.getType(), values)};
}

static Expr compare(Order order, Expr x, Expr y) {
  Expr model = getModel({x, y});
  return {*model.b, model.b->make<arith::CmpFOp>(order, model.like(x).value,
                                                 model.like(y).value)};
}

Expr operator+(Expr x, Expr y) {
  return isFloat(getModel({x, y})) ? emit<arith::AddFOp>(x, y)
                                   : emit<arith::AddIOp>(x, y);
}
Expr operator-(Expr x, Expr y) {
  return isFloat(getModel({x, y})) ? emit<arith::SubFOp>(x, y)
                                   : emit<arith::SubIOp>(x, y);
}

Expr operator-(Expr x) { return emit<arith::NegFOp>(x); }
Expr operator*(Expr x, Expr y) { return emit<arith::MulFOp>(x, y); }
Expr operator/(Expr x, Expr y) { return emit<arith::DivFOp>(x, y); }
Expr operator<(Expr x, Expr y) { return compare(Order::OLT, x, y); }
Expr operator>(Expr x, Expr y) { return compare(Order::OGT, x, y); }
Expr operator==(Expr x, Expr y) { return compare(Order::OEQ, x, y); }
Expr operator!=(Expr x, Expr y) { return compare(Order::UNE, x, y); }
Expr isNaN(Expr x) { return compare(Order::UNO, x, x); }
Expr fma(Expr x, Expr y, Expr z) { return emit<math::FmaOp>(x, y, z); }
Expr abs(Expr x) { return emit<math::AbsFOp>(x); }
Expr sqrt(Expr x) { return emit<math::SqrtOp>(x); }
Expr roundEven(Expr x) { return emit<math::RoundEvenOp>(x); }
Expr copySign(Expr magnitude, Expr sign) {
  return emit<math::CopySignOp>(magnitude, sign);
}
// In this form, each is one instruction on x86.
Expr atMost(Expr x, Expr limit) { return select(x > limit, limit, x); }
Expr atLeast(Expr x, Expr limit) { return select(x < limit, limit, x); }

Expr operator&(Expr x, Expr y) { return emit<arith::AndIOp>(x, y); }
Expr operator|(Expr x, Expr y) { return emit<arith::OrIOp>(x, y); }
Expr operator^(Expr x, Expr y) { return emit<arith::XOrIOp>(x, y); }
Expr operator~(Expr x) { return x ^ -1; }
Expr operator<<(Expr x, int count) {
  return emit<arith::ShLIOp>(x, Expr(count));
}
Expr operator>>(Expr x, int count) {
  return emit<arith::ShRUIOp>(x, Expr(count));
}
Expr isTopBitSet(Expr x) {
  return {*x.b, x.b->compare(Predicate::slt, x.value, 0)};
}

Expr select(Expr condition, Expr onTrue, Expr onFalse) {
  Expr model = getModel({onTrue, onFalse});
  return {*model.b, model.b->select(condition.value, model.like(onTrue).value,
                                    model.like(onFalse).value)};
}

Expr patch(Expr usual, Expr isRare, function_ref<Expr()> rare) {
  MathBuilder &b = *usual.b;
  Value any =
      b.make<vector::ReductionOp>(vector::CombiningKind::OR, isRare.value);
  // Keeps the spills around a call off the usual path.
  any = b.make<LLVM::ExpectOp>(any, b.boolean(false));
  return {b, b.ifElse(
                 any, usual.getType(),
                 [&] { return Values{select(isRare, rare(), usual).value}; },
                 [&] { return Values{usual.value}; })[0]};
}

Expr mapPieces(ArrayRef<Expr> operands, int64_t width,
               function_ref<Value(Values)> apply) {
  MathBuilder &b = *operands[0].b;
  int64_t size = operands[0].getType().getNumElements();
  Value result = b.zero(operands[0].getType());
  for (int64_t first = 0; first < size; first += width) {
    SmallVector<int64_t> lanes;
    for (int64_t lane : llvm::seq(width))
      lanes.push_back(std::min(first + lane, size - 1));
    Value piece = apply(llvm::map_to_vector(
        operands, [&](Expr x) { return b.shuffle(x.value, lanes); }));
    piece = b.shuffle(
        piece, llvm::to_vector(llvm::seq(std::min(width, size - first))));
    result =
        b.make<vector::InsertStridedSliceOp>(piece, result, first, int64_t{1});
  }
  return {b, result};
}

static Expr bitcast(Expr x, Type element) {
  return {*x.b,
          x.b->make<arith::BitcastOp>(x.getType().clone(element), x.value)};
}
Expr toBits(Expr x) {
  return bitcast(x, x.b->getIntegerType(x.getType().getElementTypeBitWidth()));
}
Expr fromBits(Expr x) {
  return bitcast(x, x.getType().getElementTypeBitWidth() == 64
                        ? x.b->getF64Type()
                        : x.b->getF32Type());
}

static Expr convert(Expr x, Type element) {
  return {*x.b, x.b->castFloat(x.value, x.getType().clone(element))};
}
Expr toDouble(Expr x) { return convert(x, x.b->getF64Type()); }
Expr toSingle(Expr x) { return convert(x, x.b->getF32Type()); }

} // namespace heddle::formulas
