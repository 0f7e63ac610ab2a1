// What gpu.all_reduce and gpu.subgroup_reduce compute, for both engines.

#ifndef HEDDLE_TARGETS_CPU_REDUCTIONS_H
#define HEDDLE_TARGETS_CPU_REDUCTIONS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// One step of the reduction op `op`. Built-in kinds also take vectors.
mlir::Value combine(CodeBuilder &b, mlir::Operation *op, mlir::Value lhs,
                    mlir::Value rhs);
mlir::Value combine(CodeBuilder &b, mlir::gpu::AllReduceOperation kind,
                    mlir::Value lhs, mlir::Value rhs);

/// The value that changes no bit of what it is combined with.
mlir::Value getIdentity(CodeBuilder &b, mlir::gpu::AllReduceOperation kind,
                        mlir::Type type);

/// Reduces the lanes of a vector to a scalar, in the order of heddleReduce.
mlir::Value reduceLanes(CodeBuilder &b, mlir::Operation *op,
                        mlir::Value vector);

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_REDUCTIONS_H
