// An atomic update of any kind, for both engines.

#ifndef HEDDLE_TARGETS_CPU_ATOMICS_H
#define HEDDLE_TARGETS_CPU_ATOMICS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Replaces the `type` at `pointer` with what `update` makes of it, in a
/// compare-and-swap loop. Returns the old value.
mlir::Value
updateByExchange(CodeBuilder &b, mlir::Value pointer, mlir::Type type,
                 llvm::function_ref<mlir::Value(mlir::Value)> update);

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_ATOMICS_H
