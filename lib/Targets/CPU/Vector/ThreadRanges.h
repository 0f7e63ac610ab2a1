// Emits bounds on what a value is in the threads of a block.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_THREADRANGES_H
#define HEDDLE_TARGETS_CPU_VECTOR_THREADRANGES_H

#include "BlockCode.h"

namespace heddle {

/// Follows sums of thread ids and of values that the threads share. The code
/// that it emits is pure, and the same for all threads.
class ThreadRanges {
  using Value = mlir::Value;

public:
  /// From `low` to `low + span`, where `span` is unsigned.
  struct Interval {
    Value low, span;
    /// Known while compiling.
    uint64_t maxSpan;
  };

  /// Emits before `anchor`, for values in it or before it.
  ThreadRanges(mlir::Operation *anchor, const ShapeAnalysis &blockShapes)
      : b(anchor), anchor(anchor), shapes(blockShapes) {}

  /// A range that does not wrap around in the given order.
  std::optional<Interval> get(Value value, bool isSigned);

  /// True only if `condition` is `expected` in all threads. Null if unknown.
  Value holdsForAll(Value condition, bool expected);

private:
  std::optional<Interval> getWrapping(Value value);
  std::optional<Interval> compute(mlir::Operation *op);
  /// The uniform `value` as it is before the anchor, or null.
  Value hoist(Value value);

  CodeBuilder b;
  mlir::Operation *anchor;
  const ShapeAnalysis &shapes;
  mlir::IRMapping hoisted;
  llvm::DenseMap<Value, std::optional<Interval>> ranges;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_VECTOR_THREADRANGES_H
