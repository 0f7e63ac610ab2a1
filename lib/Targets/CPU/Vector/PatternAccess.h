// Loads and stores whose lanes lie at known distances from lane 0.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_PATTERNACCESS_H
#define HEDDLE_TARGETS_CPU_VECTOR_PATTERNACCESS_H

#include "BlockCode.h"

namespace heddle {

/// Masks are null if all lanes are active.
class PatternAccess {
  using Type = mlir::Type;
  using Value = mlir::Value;
  using Offsets = llvm::SmallVector<int64_t>;

public:
  /// `shape` is that of the pointer `original`, which is `first` in lane 0.
  /// Fails unless the distances are whole elements.
  static std::optional<PatternAccess> get(CodeBuilder &b, const Shape &shape,
                                          int64_t width, Type element,
                                          Value original, Value first);

  /// Whether the lanes fall into a few plain vectors or broadcasts.
  bool hasLongRuns() const;
  /// Whether the lanes are `count` elements apart.
  bool hasStride(int64_t count) const;

  bool canLoad(Value mask) const;
  Value load(Value mask);
  bool canStore(Value mask) const;
  void store(Value value, Value mask);

private:
  /// Neighbouring lanes that access neighbouring elements, or all the same one.
  struct Run {
    int64_t firstLane, length, offset;
    bool repeats;
  };

  PatternAccess(CodeBuilder &b, Type element, Value first, Offsets offsets);

  /// Widens the window to whole aligned vectors, so that a load can take its
  /// data from the stores before it.
  void alignWindow(const Shape &shape);

  int64_t width() const { return std::ssize(offsets); }
  bool isNear() const;
  mlir::VectorType vectorOf(int64_t size) const {
    return mlir::VectorType::get(size, element);
  }
  Value address(int64_t offset) { return b.advance(first, element, offset); }
  /// Each lane's place in the window.
  Offsets getPositions() const;
  /// Moves each lane of `vector` to its place, with zeros between.
  Value spreadOut(Value vector);
  Value slice(Value vector, const Run &run);
  Value loadRange(int64_t offset, int64_t size, Value mask);
  void storeRange(int64_t offset, Value value, Value mask);

  CodeBuilder &b;
  Type element;
  /// The address of lane 0, from which `offsets` count elements.
  Value first;
  Offsets offsets;
  llvm::SmallVector<Run> runs;
  /// The window of elements that holds all the lanes.
  int64_t least = 0;
  int64_t span = 0;
  /// No two lanes access one element.
  bool isDistinct = false;
  /// The whole window lies in memory that only this core uses.
  bool hasSlack = false;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_VECTOR_PATTERNACCESS_H
