// Builds the warp instructions of NVVM.

#ifndef HEDDLE_TARGETS_NVIDIA_WARPBUILDER_H
#define HEDDLE_TARGETS_NVIDIA_WARPBUILDER_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

class WarpBuilder : public CodeBuilder {
public:
  using CodeBuilder::CodeBuilder;

  /// The mask of the lanes that the thread's warp has.
  Value existingLanes();
  /// Those of `lanes` in which `condition` holds.
  Value ballot(Value lanes, Value condition);
  /// Replaces an op for which `isSubgroupOp`, and which `lanes` run.
  void lower(mlir::Operation *op, Value lanes);
  /// An aligned one needs all of a warp's lanes to come to the same
  /// instruction.
  void barrier(bool isAligned);

private:
  Value shuffleWord(ExchangeOp op, Value word, Value lanes);
  Value exchange(ExchangeOp op, Value lanes);
  Value reduce(mlir::gpu::SubgroupReduceOp op, Value lanes);
};

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_WARPBUILDER_H
