// Applies the transform script that a program carries.

#ifndef HEDDLE_DRIVER_SCRIPT_H
#define HEDDLE_DRIVER_SCRIPT_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// Runs `@__transform_main` on `module`, and removes all of the script.
mlir::LogicalResult applyScript(mlir::ModuleOp module);

} // namespace heddle

#endif // HEDDLE_DRIVER_SCRIPT_H
