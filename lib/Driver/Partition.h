// Splits a lowered program into parts that compile apart.

#ifndef HEDDLE_DRIVER_PARTITION_H
#define HEDDLE_DRIVER_PARTITION_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// Moves each kernel's entry into a module of its own, as its first op, with
/// copies of what it calls. Only `start` and what the parts need of each other
/// stay visible to the linker.
llvm::SmallVector<mlir::OwningOpRef<mlir::ModuleOp>>
extractKernels(mlir::ModuleOp host, llvm::StringRef start);

} // namespace heddle

#endif // HEDDLE_DRIVER_PARTITION_H
