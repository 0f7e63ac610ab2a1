// Lets C++ formulas emit vector code. Each operator is one op, rounded once.

#ifndef HEDDLE_TARGETS_CPU_MATH_EXPR_H
#define HEDDLE_TARGETS_CPU_MATH_EXPR_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle::formulas {

/// A builder for one instruction set, which goes by SLEEF's name for it.
struct MathBuilder : CodeBuilder {
  MathBuilder(mlir::Operation *op, llvm::StringRef isa)
      : CodeBuilder(op), isa(isa) {}

  bool hasFma() const { return isa != "sse2"; }
  bool isAvx512() const { return isa == "avx512f"; }
  bool isAvx2() const { return isa == "avx2"; }
  bool isNeon() const { return isa == "advsimd"; }
  /// For a GPU that has no math on doubles, and no library to call.
  bool isPortable() const { return isa == "portable"; }

  llvm::StringRef isa;
};

/// A 1-D vector of floats, integers or booleans; or a number, which takes the
/// type of the vector that it meets.
struct Expr {
  Expr(MathBuilder &b, mlir::Value value) : b(&b), value(value) {}
  Expr(double number) : number(number) {}

  /// `other`, as a vector of this one's type.
  Expr like(Expr other) const;
  mlir::VectorType getType() const;
  /// How many elements a register holds.
  int64_t getWidth() const;
  bool isDouble() const { return getType().getElementType().isF64(); }
  /// Of a float, without the leading 1.
  int getFractionBits() const { return isDouble() ? 52 : 23; }
  int getExponentBias() const { return isDouble() ? 1023 : 127; }

  MathBuilder *b = nullptr;
  mlir::Value value;
  double number = 0;
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// On floats or integers.
Expr operator+(Expr x, Expr y);
Expr operator-(Expr x, Expr y);

// On floats. Only != holds for a NaN.
Expr operator-(Expr x);
Expr operator*(Expr x, Expr y);
Expr operator/(Expr x, Expr y);
Expr operator<(Expr x, Expr y);
Expr operator>(Expr x, Expr y);
Expr operator==(Expr x, Expr y);
Expr operator!=(Expr x, Expr y);
Expr isNaN(Expr x);
Expr fma(Expr x, Expr y, Expr z);
Expr abs(Expr x);
Expr sqrt(Expr x);
Expr roundEven(Expr x);
Expr copySign(Expr magnitude, Expr sign);
/// These keep a NaN in `x`.
Expr atMost(Expr x, Expr limit);
Expr atLeast(Expr x, Expr limit);

// On integers or booleans.
Expr operator&(Expr x, Expr y);
Expr operator|(Expr x, Expr y);
Expr operator^(Expr x, Expr y);
Expr operator~(Expr x);
Expr operator<<(Expr x, int count);
/// Shifts zeros in.
Expr operator>>(Expr x, int count);
Expr isTopBitSet(Expr x);

Expr select(Expr condition, Expr onTrue, Expr onFalse);
/// `usual`, with `rare()` in the lanes that `isRare` picks. That runs only if
/// there are any.
Expr patch(Expr usual, Expr isRare, llvm::function_ref<Expr()> rare);

/// Applies `apply` to pieces of `width` elements. The result has the type of
/// the first operand.
Expr mapPieces(llvm::ArrayRef<Expr> operands, int64_t width,
               llvm::function_ref<mlir::Value(Values)> apply);

Expr toBits(Expr x);
Expr fromBits(Expr x);
Expr toDouble(Expr x);
Expr toSingle(Expr x);

} // namespace heddle::formulas

#endif // HEDDLE_TARGETS_CPU_MATH_EXPR_H
