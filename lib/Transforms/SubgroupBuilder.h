// Builds reductions over the lanes of a subgroup.

#ifndef HEDDLE_TRANSFORMS_SUBGROUPBUILDER_H
#define HEDDLE_TRANSFORMS_SUBGROUPBUILDER_H

#include "heddle/Support/Reductions.h"

namespace heddle {

/// What a target's subgroups are like. See heddle-lower-collectives.
struct SubgroupTraits {
  int64_t size;
  bool nativeIntegers;
  bool nativeExtrema;
};

/// The lanes that run some code together.
enum class Lanes : uint8_t {
  All,
  /// All, or any part.
  Unknown,
  /// Never all, since the block is too small.
  Few,
};

class SubgroupBuilder : public CodeBuilder {
public:
  /// Inserts before `reduction`, whose kind or region it applies.
  SubgroupBuilder(mlir::Operation *reduction, SubgroupTraits traits)
      : CodeBuilder(reduction), reduction(reduction), traits(traits) {}

  /// Gives each lane the reduction over its cluster, in the order of
  /// heddleReduce.
  Value reduce(Value value, Lanes lanes, int64_t clusterSize,
               int64_t stride = 1);
  Value reduce(Value value, Lanes lanes) {
    return reduce(value, lanes, traits.size);
  }

  /// Whether a whole subgroup is reduced with no shuffle.
  bool isNative(Type type) const;

  /// One bit for each lane that comes this way.
  Value activeLanes();

protected:
  mlir::Operation *reduction;
  SubgroupTraits traits;

private:
  Value lane(Type type);
  Value read(Value value, mlir::gpu::ShuffleMode mode, Value offset);
  Value combineAcross(Value own, Value other, int64_t distance);
  Value reduceAll(Value value, int64_t span, int64_t stride);
  Value reduceSome(Value value, Value mask, int64_t span, int64_t stride);
  Value reduceNatively(Value value, mlir::gpu::AllReduceOperation kind);
  Value reduceAsIntegers(Value value, mlir::gpu::AllReduceOperation kind);
};

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_SUBGROUPBUILDER_H
