// The steps that formulas share. Some use instructions that only one CPU has,
// but all give the same bits on every CPU.

#ifndef HEDDLE_TARGETS_CPU_MATH_PRIMITIVES_H
#define HEDDLE_TARGETS_CPU_MATH_PRIMITIVES_H

#include "Expr.h"

namespace heddle::formulas {

/// `terms` has the lowest power first.
Expr polynomial(Expr x, llvm::ArrayRef<double> terms);

/// One f32 for each piece of a function. Eight fit in an AVX2 register.
using Table = std::array<double, 8>;

/// An f32 function on [0, limit], as a polynomial in x - center for each piece.
/// 2 + slope * x spans `binades` binades, and each is cut into equal pieces.
struct Piecewise {
  double limit;
  double slope;
  unsigned binades;
  Table centers;
  /// Where the constant term is 0, x stands in for it. That spares an odd
  /// function the rounding of its slope at 0.
  llvm::ArrayRef<Table> terms;
};

/// An `x` beyond the limit counts as the limit.
Expr evaluate(const Piecewise &function, Expr x);

struct Integer {
  Expr value;
  /// Its lowest bits are the integer's.
  Expr bits;
};

/// The integer nearest to x * factor, which must be below 2^22 (2^51 in f64).
Integer roundProduct(Expr x, double factor);

/// 2^n, for an integer n at which that is a normal number.
Expr powerOfTwo(Expr n);

/// x * 2^n, rounded once. |n| is an integer of at most 252 (2044 in f64), and
/// x * 2^(n/2) must be normal or 0.
Expr scale(Expr x, Expr n);

struct Parts {
  Expr mantissa;
  Expr exponent;
};

/// x = mantissa * 2^exponent, with the mantissa in [0.75, 1.5). The exponent of
/// 0 is -inf, and that of inf is inf. For a negative x or a NaN, it is a NaN.
Parts split(Expr x);

} // namespace heddle::formulas

#endif // HEDDLE_TARGETS_CPU_MATH_PRIMITIVES_H
