// Pieces that the vector engine's passes share.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_BLOCKCODE_H
#define HEDDLE_TARGETS_CPU_VECTOR_BLOCKCODE_H

#include "heddle/Transforms/MaskedLoops.h"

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

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_VECTOR_BLOCKCODE_H
