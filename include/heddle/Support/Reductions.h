// What gpu.all_reduce and gpu.subgroup_reduce compute.

#ifndef HEDDLE_SUPPORT_REDUCTIONS_H
#define HEDDLE_SUPPORT_REDUCTIONS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Nothing for a gpu.all_reduce with a region.
std::optional<mlir::gpu::AllReduceOperation>
getReductionKind(mlir::Operation *op);

/// Refuses a gpu.subgroup_reduce in `root` whose clusters exceed a subgroup.
mlir::LogicalResult verifyClusters(mlir::Operation *root, int64_t subgroupSize);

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

#endif // HEDDLE_SUPPORT_REDUCTIONS_H
