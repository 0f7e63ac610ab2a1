// The ranges of a kernel's integers, given bounds on what a launch passes.

#ifndef HEDDLE_ANALYSIS_INDEXRANGES_H
#define HEDDLE_ANALYSIS_INDEXRANGES_H

#include "heddle/Dialect/HeddleOps.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

#include <map>

namespace heddle {

/// A number that the host knows when it launches a kernel.
struct LaunchInput {
  enum Kind : uint8_t { Integer, MemRefSize, GridSize };

  /// The input that `value` is, or that bounds it if it is a block's id.
  static std::optional<LaunchInput> of(mlir::Value value);

  auto operator<=>(const LaunchInput &) const = default;

  Kind kind;
  unsigned argument = 0;
  unsigned dim = 0;
};

/// Each of these inputs is at least 0, and below 2 to the power given.
using InputBounds = std::map<LaunchInput, unsigned>;

/// Upstream's rules for each op, without its solver, which takes too long to be
/// run for many bounds. Assumes a structured kernel.
class IndexRanges {
public:
  IndexRanges(mlir::gpu::GPUFuncOp kernel, const InputBounds &bounds);

  /// Of a scalar integer or index.
  mlir::ConstantIntRanges operator[](mlir::Value value) const;

  bool fits32Bits(mlir::Value value) const;

  /// Whether `op` does the same on the low 32 bits of its operands. It is one
  /// for which `needsWholeIndices`.
  bool canNarrow(mlir::Operation *op) const;

private:
  void visit(mlir::Operation *op);
  void define(mlir::Value value);
  void merge(mlir::Value value, llvm::ArrayRef<mlir::OpOperand *> sources);

  const InputBounds &bounds;
  mlir::RegionBranchInverseSuccessorMapping passed;
  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> ranges;
  bool changed = false;
};

/// Whether the low 32 bits of the index that `op` gives follow from those of
/// its operands.
bool isModular(mlir::Operation *op);

/// Whether `op` compares, divides or shifts indices, or counts with them.
bool needsWholeIndices(mlir::Operation *op);

/// The loosest bounds found under which as many ops can be narrowed as in a
/// small launch. Inputs that make no difference are left out.
InputBounds findNarrowBounds(mlir::gpu::GPUFuncOp kernel);

/// How many ops can be narrowed under `bounds`.
int64_t countNarrowOps(mlir::gpu::GPUFuncOp kernel, const InputBounds &bounds);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_INDEXRANGES_H
