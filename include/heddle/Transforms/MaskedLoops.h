// Loops that threads leave at different times.

#ifndef HEDDLE_TRANSFORMS_MASKEDLOOPS_H
#define HEDDLE_TRANSFORMS_MASKEDLOOPS_H

#include "heddle/Analysis/ShapeAnalysis.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// The comparison of its counter with its bound on which `loop` goes on.
Predicate getOrder(mlir::scf::ForOp loop);

/// The new loop carries the distance from the lower bound, which is mostly
/// uniform.
void expandToWhile(mlir::scf::ForOp loop);

/// Does that to the divergent scf.for loops that pass `test`.
void expandDivergentLoops(mlir::gpu::GPUFuncOp kernel,
                          ShapeAnalysis::Scope scope,
                          llvm::function_ref<bool(mlir::Operation *)> test);

/// What the first half of a loop's round computes.
struct LoopTest {
  mlir::Value condition;
  /// For the second half.
  Values passed;
  /// What the loop gives to those who leave now.
  Values results;
};

struct MaskedLoop {
  Values inits;
  llvm::SmallVector<mlir::Type> passedTypes;
  /// Who enters: an i1 for each thread, or a vector of them.
  mlir::Value active;
  /// The results of those who do not.
  Values results;
};

/// A loop that goes on while `any` finds someone in it. Returns what each had
/// when they left.
Values buildMaskedLoop(
    CodeBuilder &b, const MaskedLoop &loop,
    llvm::function_ref<LoopTest(mlir::ValueRange, mlir::Value active)> before,
    llvm::function_ref<Values(mlir::ValueRange, mlir::Value active)> after,
    llvm::function_ref<mlir::Value(mlir::Value active)> any);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_MASKEDLOOPS_H
