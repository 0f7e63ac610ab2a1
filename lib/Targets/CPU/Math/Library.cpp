// Calls the math functions of SLEEF and of the C library.

#include "Library.h"

using namespace mlir;

namespace heddle::formulas {

static Value callPure(CodeBuilder &b, const Twine &name, ValueRange operands) {
  return b
      .make<ExternCallOp>(operands[0].getType(), name.str(), operands,
                          IntegerAttr(), /*pure=*/true)
      .getResult();
}

Expr callLibm(StringRef name, ArrayRef<Expr> operands) {
  MathBuilder &b = *operands[0].b;
  StringRef suffix = operands[0].isDouble() ? "" : "f";
  return mapPieces(operands, 1, [&](Values piece) -> Value {
    Type type = piece[0].getType();
    for (Value &operand : piece)
      operand = b.make<vector::ExtractOp>(operand, 0);
    return b.make<vector::BroadcastOp>(type, callPure(b, name + suffix, piece));
  });
}

static Expr callVector(StringRef name, ArrayRef<Expr> operands) {
  Expr x = operands[0];
  // The error bound, in tenths of an ULP.
  StringRef accuracy = name == "erfc" ? "_u15" : "_u10";
  // The plain forms of these pick their method by looking at all lanes.
  StringRef form;
  if (llvm::is_contained({"cos", "sin", "tan"}, name))
    form = x.b->hasFma() ? "finz_" : "cinz_";
  return mapPieces(operands, x.getWidth(), [&](const Values &piece) {
    return callPure(*x.b,
                    "Sleef_" + form + name + (x.isDouble() ? "d" : "f") +
                        Twine(x.getWidth()) + accuracy + x.b->isa,
                    piece);
  });
}

Expr callSleef(StringRef name, ArrayRef<Expr> operands) {
  // These overflow long before the true result does.
  if (llvm::is_contained({"acosh", "asinh", "cosh", "log1p", "sinh"}, name))
    return callLibm(name, operands);
  Expr x = operands[0];
  Expr result = callVector(name, operands);
  // These do so just before it.
  if (x.isDouble() && llvm::is_contained({"exp", "expm1", "pow"}, name))
    return patch(result, (abs(result) == kInfinity) & (x != 0),
                 [&] { return callLibm(name, operands); });
  // This one is wrong for the smallest subnormal.
  if (x.isDouble() && name == "tan")
    return select(abs(x) < 0x1p-1000, x, result);
  return result;
}

} // namespace heddle::formulas
