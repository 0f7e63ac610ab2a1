// How a value differs between threads that run together.

#ifndef HEDDLE_ANALYSIS_SHAPE_H
#define HEDDLE_ANALYSIS_SHAPE_H

#include "heddle/Support/Upstream.h"

namespace heddle {

/// A value is either varying, or in lane `l` it is `base + offset(l)`, where
/// the offsets are constants and the base is the same in all lanes. That one
/// form covers uniform values, strides and constant lane patterns. Offsets of
/// pointers count bytes.
class Shape {
public:
  /// A guessed shape holds only if a cheap test at run time says so: that a
  /// comparison comes out the same in all lanes, say, or that no lane wraps.
  enum class Guess : uint8_t { None, Inherited, Introduced };

  static Shape varying() { return {}; }
  static Shape uniform() { return offsetsFromBase({0}, 0, 64); }
  /// The base is a multiple of 2^`alignment`. Offsets wrap at `width` bits.
  static Shape offsetsFromBase(llvm::ArrayRef<int64_t> offsets,
                               unsigned alignment, unsigned width);
  static Shape constant(llvm::ArrayRef<int64_t> values, unsigned width) {
    return offsetsFromBase(values, 64, width);
  }
  /// What holds for a value that is one or the other in all lanes.
  static Shape join(const Shape &lhs, const Shape &rhs);

  bool isVarying() const { return offsets.empty(); }
  /// These two say what holds if the guess, if any, is right.
  bool isUniform() const { return offsets.size() == 1; }
  bool isConstant() const { return !isVarying() && alignment >= width; }
  bool isGuessed() const { return guess != Guess::None; }
  bool isSurelyUniform() const { return isUniform() && !isGuessed(); }

  Guess getGuess() const { return guess; }
  Shape withGuess(Guess newGuess) const;
  /// After adding any uniform multiple of 2^`bits`.
  Shape plusMultipleOf(unsigned bits) const;
  unsigned getAlignment() const { return alignment; }
  unsigned getWidth() const { return width; }
  /// 1 if uniform.
  unsigned getNumOffsets() const { return offsets.size(); }
  int64_t offset(unsigned lane) const {
    return offsets[isUniform() ? 0 : lane];
  }
  /// Each lane's value minus that of lane 0.
  llvm::SmallVector<int64_t> distances(unsigned lanes) const;
  /// The least and greatest of those distances.
  std::pair<int64_t, int64_t> spread() const;
  /// The low bits known to be zero in all lanes.
  unsigned trailingZeros() const;

  bool operator==(const Shape &) const = default;
  std::string str() const;

private:
  llvm::SmallVector<int64_t, 1> offsets;
  unsigned alignment = 0;
  unsigned width = 64;
  Guess guess = Guess::None;
};

/// The bits of an integer, index or pointer that shapes track, else 0.
unsigned getTrackedWidth(mlir::Type type);

/// An integer quotient or remainder.
bool isDivision(mlir::Operation *op);

/// Whether `op`, which has no effects, may fault on operands that it was not
/// meant for. Upstream takes remainders for harmless.
bool mayTrap(mlir::Operation *op);

/// The shape of the results of `op`, which has no regions and no effects.
Shape inferShape(mlir::Operation *op, llvm::ArrayRef<Shape> operands);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_SHAPE_H
