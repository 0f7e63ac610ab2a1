// Turns a nest of parallel loops into a launch.

#ifndef HEDDLE_LOOPS_MAPPING_H
#define HEDDLE_LOOPS_MAPPING_H

#include "Nest.h"

namespace heddle {

struct Device {
  bool isCpu() const { return capability == 0 && vectorBits > 0; }

  /// As in the options of heddle-offload.
  int capability;
  int64_t vectorBits;
  llvm::ArrayRef<int64_t> tile;
};

/// Builds a launch, whose body `body` then builds.
void buildLaunch(
    CodeBuilder &b, mlir::Value blocks, std::array<int64_t, 3> threads,
    llvm::function_ref<void(mlir::Value block, Values threadIds)> body);

/// The digits of `number`, whose last changes fastest.
Values delinearize(CodeBuilder &b, mlir::Value number, mlir::ValueRange sizes);
mlir::Value multiplyAll(CodeBuilder &b, mlir::ValueRange factors);
mlir::Value divideUp(CodeBuilder &b, mlir::Value count, int64_t divisor);

/// The index that moves to the next element in memory, or else the last one.
mlir::Value getContiguousIndex(mlir::MemRefType type, mlir::ValueRange indices);
/// Whether `op` is an access that moves to the next element with each round.
bool isContiguous(mlir::Operation *op, Loop loop);
/// Counts those in `loop`. One in a deeper loop counts for more.
int64_t countContiguous(Loop loop);
bool dependsOn(mlir::Value value, Loop loop);

// These replace a `band` whose rounds are all independent.

/// A thread for each point.
void mapToThreads(llvm::ArrayRef<Loop> band, const Device &device);
/// A block for each point, whose threads share the inner loops. Returns false
/// if that would not be better.
bool mapToBlocks(llvm::ArrayRef<Loop> band, const Device &device);
/// For a loop whose rounds only its reductions join. The host combines a result
/// from each block, in order.
void mapReduction(Loop loop, const Device &device);

} // namespace heddle

#endif // HEDDLE_LOOPS_MAPPING_H
