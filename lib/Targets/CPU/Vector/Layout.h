// How the threads of a block are dealt out to SIMD lanes.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_LAYOUT_H
#define HEDDLE_TARGETS_CPU_VECTOR_LAYOUT_H

#include "heddle/Analysis/ShapeAnalysis.h"

namespace heddle {

struct Layout {
  /// Each region has its own, since what crosses a barrier is kept by thread.
  static Layout choose(ThreadsOp region, const ShapeAnalysis &blockShapes,
                       int64_t vectorBits);

  /// The lanes in a group.
  int64_t width;
  /// Each group lies in one row of the block, so y and z are uniform. Otherwise
  /// the whole block counts as one row.
  bool byRows;
  /// The threads in a row, or 0 if that is not known.
  int64_t row;
  /// A group is a subgroup, so none may be narrower than the others.
  bool hasSubgroups;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_VECTOR_LAYOUT_H
