// Moves barriers out of control flow that varies by thread.

#ifndef HEDDLE_TRANSFORMS_CONVERGENCE_H
#define HEDDLE_TRANSFORMS_CONVERGENCE_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Builds the test whether `predicate` holds in some thread of the block.
using AnyThread =
    llvm::function_ref<mlir::Value(CodeBuilder &, mlir::Value predicate)>;

/// For a gpu.all_reduce: what holds in the threads that take part. Null for
/// all.
using Participants = llvm::DenseMap<mlir::Operation *, mlir::Value>;

/// Makes all threads pass every barrier and gpu.all_reduce. Those that would
/// not have skip the code in between.
///
/// Gives up at a branch with a barrier on each side, and returns it: on NVIDIA
/// the two sides meet, as a producer and a consumer do. Else returns null.
mlir::Operation *convergeBarriers(mlir::gpu::GPUFuncOp kernel,
                                  AnyThread anyThread,
                                  Participants *participants = nullptr);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_CONVERGENCE_H
