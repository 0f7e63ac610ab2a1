// Pieces that the vector engine's passes share.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_BLOCKCODE_H
#define HEDDLE_TARGETS_CPU_VECTOR_BLOCKCODE_H

#include "heddle/Analysis/ShapeAnalysis.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// A heddle.block_buffer at the start of the kernel that `b` is in.
mlir::Value makeBlockBuffer(CodeBuilder &b, mlir::Type element, int64_t count);

/// Runs `fill` once for each block, before the buffer's first use.
void initializeBlockBuffer(mlir::Value buffer,
                           llvm::function_ref<void(CodeBuilder &)> fill);

/// A vector mask as an integer, with lane 0 in its lowest bit.
mlir::Value bitsOf(CodeBuilder &b, mlir::Value mask);
mlir::Value anyLane(CodeBuilder &b, mlir::Value mask);

/// These take a null mask for all lanes.
mlir::Value loadVector(CodeBuilder &b, mlir::VectorType type,
                       mlir::Value pointer, mlir::Value mask);
void storeVector(CodeBuilder &b, mlir::Value vector, mlir::Value pointer,
                 mlir::Value mask);

/// Removes the flags that make the result of `op` poison.
void dropPromises(mlir::Operation *op);

/// The comparison of its counter with its bound on which `loop` goes on.
Predicate getOrder(mlir::scf::ForOp loop);

/// Rewrites as scf.while the divergent scf.for loops that pass `test`. The new
/// loop carries the distance from the lower bound, which is mostly uniform.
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

#endif // HEDDLE_TARGETS_CPU_VECTOR_BLOCKCODE_H
