// Calls the math functions of SLEEF and of the C library.

#ifndef HEDDLE_TARGETS_CPU_MATH_LIBRARY_H
#define HEDDLE_TARGETS_CPU_MATH_LIBRARY_H

#include "Expr.h"

namespace heddle::formulas {

// `name` is the C library's for doubles. The operands are f32 or f64.

/// One call for each element.
Expr callLibm(llvm::StringRef name, llvm::ArrayRef<Expr> operands);
/// One call for each register, but the C library's result where SLEEF's is
/// wrong.
Expr callSleef(llvm::StringRef name, llvm::ArrayRef<Expr> operands);

} // namespace heddle::formulas

#endif // HEDDLE_TARGETS_CPU_MATH_LIBRARY_H
