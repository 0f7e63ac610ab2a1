// Math functions as inline vector code. docs/math.md has their errors.

#ifndef HEDDLE_TARGETS_CPU_MATH_FORMULAS_H
#define HEDDLE_TARGETS_CPU_MATH_FORMULAS_H

#include "Expr.h"

/// All need FMA instructions. A lane's result depends on that lane alone.
namespace heddle::formulas {

// For f32 and f64.
Expr exp(Expr x);
Expr exp2(Expr x);
Expr expm1(Expr x);
Expr sinh(Expr x);
Expr cosh(Expr x);
Expr log(Expr x);
Expr log2(Expr x);
Expr log10(Expr x);
Expr log1p(Expr x);
Expr sin(Expr x);
Expr cos(Expr x);
Expr pow(Expr x, Expr y);

// For f32 only.
Expr tanh(Expr x);
Expr erf(Expr x);
Expr erfc(Expr x);
Expr tan(Expr x);
Expr atan(Expr x);
Expr atan2(Expr y, Expr x);

} // namespace heddle::formulas

#endif // HEDDLE_TARGETS_CPU_MATH_FORMULAS_H
