// Gives a program one function to start from.

#ifndef HEDDLE_DRIVER_ENTRYPOINT_H
#define HEDDLE_DRIVER_ENTRYPOINT_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// A `void(void *)` that ignores its argument.
inline constexpr llvm::StringLiteral kStartSymbol = "heddle.start";

/// Adds the start function, which calls `entry` and prints its result as
/// mlir-runner does, and makes every other symbol private. Returns the entry's
/// location. `result` is as RunOptions::entryResult.
mlir::FailureOr<mlir::Location> addStartFunction(mlir::ModuleOp module,
                                                 llvm::StringRef path,
                                                 llvm::StringRef entry,
                                                 llvm::StringRef result);

} // namespace heddle

#endif // HEDDLE_DRIVER_ENTRYPOINT_H
