// Replaces compound values with their parts, throughout a structured kernel.

#ifndef HEDDLE_TRANSFORMS_VALUESPLITTER_H
#define HEDDLE_TRANSFORMS_VALUESPLITTER_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Takes care of control flow and selects; a subclass rewrites the other ops.
class ValueSplitter {
public:
  virtual ~ValueSplitter() = default;

  /// Fails with an error at the first op that cannot be split.
  mlir::LogicalResult run(mlir::gpu::GPUFuncOp kernel);

protected:
  virtual bool isCompound(mlir::Type type) = 0;
  virtual llvm::SmallVector<mlir::Type> getPartTypes(mlir::Type type) = 0;
  /// Whether `op` makes a compound value that stays, as an argument does.
  virtual bool isSource(mlir::Operation *op) { return false; }
  /// Takes apart a value that stays.
  virtual Values unpack(CodeBuilder &b, mlir::Value source) = 0;
  /// The parts of all results of `op`, in order.
  virtual mlir::FailureOr<Values> split(CodeBuilder &b,
                                        mlir::Operation *op) = 0;

  /// A value that is not compound is its own only part.
  Values parts(mlir::Value value);
  mlir::Value part(mlir::Value value, size_t index);

private:
  llvm::SmallVector<mlir::Type> flatten(mlir::TypeRange types);
  void bind(mlir::ValueRange values, mlir::ValueRange flat);
  Values splitControlFlow(CodeBuilder &b, mlir::Operation *op);
  mlir::FailureOr<Values> splitAny(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, Values> partsOf;
  /// Blocks whose old arguments, at the front, are left to erase.
  llvm::SmallVector<std::pair<mlir::Block *, unsigned>> oldArguments;
};

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_VALUESPLITTER_H
