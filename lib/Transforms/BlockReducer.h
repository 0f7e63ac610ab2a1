// Builds a gpu.all_reduce that all threads of the block reach.

#ifndef HEDDLE_TRANSFORMS_BLOCKREDUCER_H
#define HEDDLE_TRANSFORMS_BLOCKREDUCER_H

#include "SubgroupBuilder.h"

namespace heddle {

/// Subgroups reduce their lanes, and share the results in workgroup memory.
class BlockReducer : SubgroupBuilder {
public:
  /// `isProtected` says that a barrier comes between any two runs of `op`.
  BlockReducer(mlir::gpu::AllReduceOp op, SubgroupTraits traits,
               bool isProtected);

  /// Over the threads in which `predicate` holds, or all if it is null.
  Value build(Value predicate);

private:
  /// A value for each subgroup.
  struct Slots {
    Value buffer, row;
  };

  Slots makeSlots(Type element, Value row);
  Value pickRow();
  Value subgroupCount();
  void publish(Value value, Slots slots);
  Value fetch(Slots slots, Value subgroup);
  Value gatherInTree(Slots slots);
  Value gatherInLanes(Slots slots);
  Value gatherInLoop(Slots slots);
  Value gather(Slots slots);
  Value buildWithoutIdentity(Value predicate, Value row);

  mlir::gpu::AllReduceOp op;
  BlockSize block;
  /// The most that there can be.
  int64_t subgroups;
  Lanes lanes;
  bool isProtected;
  /// Whether runs of the op take turns between two rows of slots.
  bool alternates;
};

/// The lanes of a subgroup, at a place that all its threads reach.
Lanes getExistingLanes(BlockSize block, int64_t subgroupSize);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_BLOCKREDUCER_H
