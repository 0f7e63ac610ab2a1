// What a target decides about subgroup_mma matrices.

#ifndef HEDDLE_TRANSFORMS_MATRIXBUILDER_H
#define HEDDLE_TRANSFORMS_MATRIXBUILDER_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// A thread holds a fragment of each matrix: a vector of some of its elements.
class MatrixBuilder : public CodeBuilder {
public:
  /// `lanes` threads share each matrix.
  MatrixBuilder(mlir::Operation *op, int64_t lanes)
      : CodeBuilder(op), lanes(lanes) {}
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
  /// An even share of the elements, unless the target repeats some.
  virtual mlir::VectorType getFragmentType(mlir::gpu::MMAMatrixType type);
  virtual Values loadElements(const Place &place);
  virtual void storeElements(const Place &place, const Values &elements);

  Values addresses(const Place &place);
  Value fragment(Value matrix);
  Values elements(Value matrix);
  Value matrix(Type type, ValueRange elements);
  /// Between two integer types, or two float types.
  Value convert(Value element, Type type, bool isUnsigned = false);

  int64_t lanes;
};

mlir::Type getSignless(mlir::Type type);

/// Checks the operands of the elementwise ops, which upstream does not.
mlir::LogicalResult verifyMatrixOperands(mlir::Operation *root);

/// The arith op that does an elementwise op's work, and its operand count.
std::pair<llvm::StringRef, unsigned>
getArithOp(mlir::gpu::MMAElementwiseOp kind);

/// The op does not say what several indices mean; they are added up.
mlir::Value getElementIndex(CodeBuilder &b, mlir::ValueRange indices);

/// Replaces each subgroup_mma op, with the builder that `makeBuilder` puts
/// there.
mlir::LogicalResult lowerMatrices(
    mlir::gpu::GPUModuleOp module,
    llvm::function_ref<std::unique_ptr<MatrixBuilder>(mlir::Operation *)>
        makeBuilder);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_MATRIXBUILDER_H
