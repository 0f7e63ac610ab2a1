// Splits a lowered program into parts that compile apart.

#ifndef HEDDLE_DRIVER_PARTITION_H
#define HEDDLE_DRIVER_PARTITION_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// Makes all that `module` defines invisible to the linker.
void hideDefinitions(mlir::ModuleOp module);

/// Moves each kernel's entry into a module of its own, as its first op, with
/// copies of what it calls. What the parts need of each other becomes visible.
llvm::SmallVector<mlir::OwningOpRef<mlir::ModuleOp>>
extractKernels(mlir::ModuleOp host);

} // namespace heddle

#endif // HEDDLE_DRIVER_PARTITION_H
