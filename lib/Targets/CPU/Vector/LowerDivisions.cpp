// Divides vectors of integers as floats, since CPUs can divide no others.

#include "BlockCode.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERDIVISIONS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static VectorType withElements(Value vector, Type element) {
  return cast<VectorType>(vector.getType()).clone(element);
}

/// For up to 32 bits. The factor makes a whole quotient come out just above its
/// value, and is too small to take any other to the next integer.
static Value divideAsFloats(CodeBuilder &b, Value lhs, Value rhs,
                            bool isSigned) {
  constexpr double kJustOverOne = 1 + 0x1p-40;
  VectorType wide = withElements(lhs, b.getF64Type());
  auto convert = [&](Value value) -> Value {
    if (isSigned)
      return b.make<arith::SIToFPOp>(wide, value);
    return b.make<arith::UIToFPOp>(wide, value);
  };
  // LLVM computes this once for a divisor that the lanes share.
  Value inverse =
      b.make<arith::DivFOp>(b.real(wide, kJustOverOne), convert(rhs));
  Value quotient = b.make<arith::MulFOp>(convert(lhs), inverse);
  if (isSigned)
    return b.make<arith::FPToSIOp>(lhs.getType(), quotient);
  return b.make<arith::FPToUIOp>(lhs.getType(), quotient);
}

/// For large numbers, and so that a zero divisor ends the run as on a scalar.
static Value divideLaneByLane(CodeBuilder &b, Operation *op, Value lhs,
                              Value rhs) {
  auto type = cast<VectorType>(lhs.getType());
  Type element = type.getElementType();
  Value left = b.spill(lhs);
  Value right = b.spill(rhs);
  b.forEach(b.index(0), b.index(type.getNumElements()), 1, [&](Value lane) {
    Value slot = b.advance(left, element, lane);
    Values operands = {b.load(element, slot),
                       b.load(element, b.advance(right, element, lane))};
    b.store(b.OpBuilder::create(b.getLoc(), op->getName().getIdentifier(),
                                operands, element)
                ->getResult(0),
            slot);
  });
  return b.load(type, left);
}

static void lower(Operation *op) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  unsigned width = type ? getTrackedWidth(type.getElementType()) : 0;
  APInt constant;
  bool isConstant = matchPattern(op->getOperand(1), m_ConstantInt(&constant));
  // LLVM divides by these with a product or a shift.
  if (width < 8 || (isConstant && (width <= 32 || constant.isPowerOf2())))
    return;

  CodeBuilder b(op);
  // Idle lanes must not make the test poison.
  Value lhs = b.freeze(op->getOperand(0));
  Value rhs = isConstant ? op->getOperand(1) : b.freeze(op->getOperand(1));
  bool isWide = width > 32;
  Value isHard = b.compare(Predicate::eq, rhs, 0);
  if (isWide)
    isHard = b.make<arith::OrIOp>(
        isHard,
        b.compare(Predicate::ugt, b.make<arith::OrIOp>(lhs, rhs), INT32_MAX));

  auto divide = [&] {
    Type narrow = isWide ? withElements(lhs, b.getI32Type()) : type;
    Value x = b.castInteger(lhs, narrow);
    Value y = b.castInteger(rhs, narrow);
    Value result =
        isConstant
            ? b.udiv(x, y)
            : divideAsFloats(b, x, y,
                             isWide || isa<arith::DivSIOp, arith::RemSIOp>(op));
    if (isa<arith::RemSIOp, arith::RemUIOp>(op))
      result = b.sub(x, b.mul(result, y));
    return Values{b.castInteger(result, type)};
  };
  replaceOp(op, b.ifElse(
                    anyLane(b, isHard), type,
                    [&] { return Values{divideLaneByLane(b, op, lhs, rhs)}; },
                    divide));
}

namespace {
struct LowerDivisionsPass
    : heddle::impl::LowerDivisionsBase<LowerDivisionsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      if (isDivision(op))
        lower(op);
  }
};
} // namespace
