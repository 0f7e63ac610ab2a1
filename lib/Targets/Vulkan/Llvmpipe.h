// Keeps kernels clear of the faults of llvmpipe, on which lavapipe runs them.

#ifndef HEDDLE_TARGETS_VULKAN_LLVMPIPE_H
#define HEDDLE_TARGETS_VULKAN_LLVMPIPE_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle::llvmpipe {

/// It loads from an address that a subgroup agrees on even in a branch that no
/// thread takes, and then faults. So no address may look like one.
mlir::Value hideUniformity(CodeBuilder &b, mlir::Value pointer);

/// It folds a product or quotient with a constant zero as if there were no NaN.
void hideZeros(mlir::Operation *root);

/// Older versions compare a sign-extended integer with a constant wrongly.
void hideExtensions(mlir::Operation *root);

/// In older versions, a subgroup has 65,535 rounds for all its loops.
void assertLoopsRan(mlir::gpu::GPUFuncOp kernel);

} // namespace heddle::llvmpipe

#endif // HEDDLE_TARGETS_VULKAN_LLVMPIPE_H
