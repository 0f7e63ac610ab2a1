// Gives each value of a structured kernel a shape.

#ifndef HEDDLE_ANALYSIS_SHAPEANALYSIS_H
#define HEDDLE_ANALYSIS_SHAPEANALYSIS_H

#include "heddle/Analysis/Shape.h"
#include "heddle/Dialect/HeddleOps.h"
#include "heddle/Runtime/Abi.h"

namespace heddle {

/// A shape describes the threads that are active where the value is defined.
/// The kernel is assumed free of races, so loads from one address agree.
class ShapeAnalysis {
public:
  enum class Scope : uint8_t {
    /// Over all threads of the block. Shapes are uniform or varying.
    Block,
    /// Over the threads of each subgroup.
    Subgroup,
    /// Over the lanes of each heddle.lanes.
    Lanes,
  };

  ShapeAnalysis(mlir::gpu::GPUFuncOp kernel, Scope scope,
                int64_t subgroupSize = abi::kSubgroupSize);

  /// Varying for a value made after the analysis.
  const Shape &operator[](mlir::Value value) const;

  /// Whether threads may take different ways through an scf op.
  bool isDivergent(mlir::Operation *op) const;

  /// Whether every thread of the scope comes to `op`, if any does.
  bool isReachedByAll(mlir::Operation *op) const;

private:
  void visit(mlir::Block &block, bool diverged);
  void visit(mlir::Operation *op, bool diverged);
  void visitControlFlow(mlir::Operation *op, bool diverged);
  Shape infer(mlir::Operation *op, bool diverged) const;
  Shape inferId(mlir::Operation *op) const;
  void set(mlir::Value value, const Shape &shape);
  /// For values with several sources.
  void merge(mlir::ValueRange targets, mlir::ValueRange sources);

  Scope scope;
  int64_t subgroupSize;
  BlockSize blockSize;
  llvm::DenseMap<mlir::Value, Shape> shapes;
  bool changed = false;
};

/// Whether one execution of `op` can stand for many on the same operands.
bool isRepeatable(mlir::Operation *op);

/// Whether `op` is harmless and cheap in a thread that would not have run it.
bool isFreeToRun(mlir::Operation *op);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_SHAPEANALYSIS_H
