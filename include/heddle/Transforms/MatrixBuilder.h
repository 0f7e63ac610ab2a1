// What a target decides about subgroup_mma matrices.

#ifndef HEDDLE_TRANSFORMS_MATRIXBUILDER_H
#define HEDDLE_TRANSFORMS_MATRIXBUILDER_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// A thread holds a fragment of each matrix: a vector of 1/32 of its elements.
class MatrixBuilder : public CodeBuilder {
public:
  using CodeBuilder::CodeBuilder;
  virtual ~MatrixBuilder() = default;

  struct Position {
    Value row, column;
  };

  /// A matrix in memory, whose rows are `lead` elements apart.
  struct Place {
    mlir::gpu::MMAMatrixType type;
    Value base;
    int64_t lead;
    bool isTransposed;
    bool isInWorkgroup;
  };

  /// Where this thread's elements lie in the matrix.
  virtual llvm::SmallVector<Position>
  positions(mlir::gpu::MMAMatrixType type) = 0;
  /// This thread's elements of the result, from those of the accumulator. The
  /// sums have at least 32 bits.
  virtual Values multiply(mlir::gpu::SubgroupMmaComputeOp op,
                          const Values &sums) = 0;
  virtual Values loadElements(const Place &place);
  virtual void storeElements(const Place &place, const Values &elements);

  Values addresses(const Place &place);
  Value fragment(Value matrix);
  Values elements(Value matrix);
  Value matrix(Type type, ValueRange elements);
  /// Between two integer types, or two float types.
  Value convert(Value element, Type type, bool isUnsigned = false);
};

mlir::VectorType getFragmentType(mlir::gpu::MMAMatrixType type);

/// Replaces each subgroup_mma op, with the builder that `makeBuilder` puts
/// there.
mlir::LogicalResult lowerMatrices(
    mlir::gpu::GPUModuleOp module,
    llvm::function_ref<std::unique_ptr<MatrixBuilder>(mlir::Operation *)>
        makeBuilder);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_MATRIXBUILDER_H
