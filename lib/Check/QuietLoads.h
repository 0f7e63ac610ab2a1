// Finds the loads of a kernel that none of its writes can race with.

#ifndef HEDDLE_CHECK_QUIETLOADS_H
#define HEDDLE_CHECK_QUIETLOADS_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

/// See abi::Quiet.
struct QuietLoads {
  static QuietLoads find(mlir::gpu::GPUFuncOp kernel);

  llvm::DenseSet<mlir::Operation *> loads;
  /// The arguments that the kernel may write through.
  llvm::SmallVector<unsigned> targets;
};

} // namespace heddle

#endif // HEDDLE_CHECK_QUIETLOADS_H
