// Rewrites the index arithmetic of one kernel in 32 bits.

#ifndef HEDDLE_TRANSFORMS_INDEXNARROWER_H
#define HEDDLE_TRANSFORMS_INDEXNARROWER_H

#include "heddle/Analysis/IndexRanges.h"

namespace heddle {

struct Narrowing {
  /// Ops are narrowed without proof.
  bool isForced;
  /// Offsets of accesses are narrowed too, in buffers that are known to fit.
  bool linearizes;
};

/// Whether `type` says that each offset in it fits 32 bits.
bool hasNarrowSpan(mlir::MemRefType type);

/// Takes `bounds` as given, and that the arguments fit if `kernel` is marked
/// with kNarrowAttr.
void narrowIndices(mlir::gpu::GPUFuncOp kernel, const InputBounds &bounds,
                   Narrowing narrowing);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_INDEXNARROWER_H
