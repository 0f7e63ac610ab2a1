// Lowers the math ops that need no library on any target.

#include "heddle/Support/SimpleMath.h"

using namespace mlir;
using namespace heddle;

/// Upstream calls a scalar function for each element. This multiplies in the
/// same order, so the bits do not depend on whether the power is known.
static void expandConstantPower(math::FPowIOp op) {
  Value operand = op.getRhs();
  if (auto broadcast = operand.getDefiningOp<vector::BroadcastOp>())
    operand = broadcast.getSource();
  APInt power;
  if (!matchPattern(operand, m_ConstantInt(&power)) || power.isMinSignedValue())
    return;
  CodeBuilder b(op);
  Value one = b.real(op.getType(), 1);
  Value result = one;
  Value square = op.getLhs();
  for (APInt left = power.abs(); !left.isZero(); left.lshrInPlace(1)) {
    if (left[0])
      result = b.make<arith::MulFOp>(result, square);
    square = b.make<arith::MulFOp>(square, square);
  }
  if (power.isNegative())
    result = b.make<arith::DivFOp>(one, result);
  replaceOp(op, result);
}

/// Upstream has no lowering of these two.
static void classify(Operation *op) {
  llvm::FPClassTest test =
      isa<math::IsInfOp>(op) ? llvm::fcInf : llvm::fcNormal;
  replaceOp(op, {CodeBuilder(op).make<LLVM::IsFPClass>(
                    op->getResult(0).getType(), op->getOperand(0), test)});
}

static void split(math::SincosOp op) {
  CodeBuilder b(op);
  replaceOp(op, {b.make<math::SinOp>(op.getOperand()),
                 b.make<math::CosOp>(op.getOperand())});
}

void heddle::expandSimpleMath(Operation *root) {
  for (Operation *op : collect<Operation *>(root))
    TypeSwitch<Operation *>(op)
        .Case([](math::SincosOp sincos) { split(sincos); })
        .Case([](math::FPowIOp power) { expandConstantPower(power); })
        .Case<math::IsInfOp, math::IsNormalOp>(classify);
}
