// The run-time tests of the guesses that ShapeRules.cpp makes.

#include "Widener.h"

using namespace mlir;
using namespace heddle;

static bool isSigned(Operation *op) {
  using enum arith::CmpIPredicate;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return llvm::is_contained({slt, sle, sgt, sge}, compare.getPredicate());
  return isa<arith::ExtSIOp, arith::IndexCastOp, arith::DivSIOp, arith::RemSIOp,
             arith::MinSIOp, arith::MaxSIOp>(op);
}

Value Widener::testGuess(Operation *op) {
  // One operand differs between lanes; the other, if any, is uniform.
  bool isSecond =
      op->getNumOperands() == 2 && !shapes[op->getOperand(1)].isUniform();
  Value operand = op->getOperand(isSecond);
  Value other = scalar(isSecond ? op->getOperand(0) : op->getOperands().back());
  auto [below, above] = shapes[operand].spread();
  int64_t span = above - below;
  Value least = b.add(scalar(operand), below);
  Value greatest = b.add(scalar(operand), above);
  Predicate atMost = isSigned(op) ? Predicate::sle : Predicate::ule;
  Value inOrder = b.compare(atMost, least, greatest);

  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::CmpIOp compare) {
        Predicate predicate = compare.getPredicate();
        if (predicate == Predicate::eq || predicate == Predicate::ne)
          return b.compare(Predicate::ugt, b.sub(other, least), span);
        auto at = [&](Value end) {
          return isSecond ? b.compare(predicate, other, end)
                          : b.compare(predicate, end, other);
        };
        return b.both(inOrder,
                      b.compare(Predicate::eq, at(least), at(greatest)));
      })
      .Case<arith::MinSIOp, arith::MinUIOp>([&](auto) {
        return b.both(inOrder, b.compare(atMost, greatest, other));
      })
      .Case<arith::MaxSIOp, arith::MaxUIOp>([&](auto) {
        return b.both(inOrder, b.compare(atMost, other, least));
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
          [&](auto) {
            // All lanes lie between the same two multiples of the divisor.
            Value isPlain =
                b.both(b.both(inOrder, b.compare(Predicate::sge, least, 0)),
                       b.compare(Predicate::sgt, other, span));
            Value divisor = b.make<arith::MaxUIOp>(
                b.freeze(other), b.integer(other.getType(), 1));
            return b.both(isPlain,
                          b.compare(Predicate::ult, b.urem(least, divisor),
                                    b.add(divisor, -span)));
          })
      .Default(inOrder);
}
