// Pieces of the lowering of memref atomics.

#ifndef HEDDLE_SUPPORT_ATOMICS_H
#define HEDDLE_SUPPORT_ATOMICS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

struct AtomicMode {
  /// Data published through an atomic flag must be visible to its reader.
  mlir::LLVM::AtomicOrdering ordering = mlir::LLVM::AtomicOrdering::acq_rel;
  /// The target's name for who can see it; the whole system if empty.
  llvm::StringRef scope;
};

using Update = llvm::function_ref<mlir::Value(mlir::Value old)>;

/// The kind that LLVM has with the same meaning, if any.
std::optional<mlir::LLVM::AtomicBinOp>
getNativeKind(mlir::memref::AtomicRMWOp op);

/// What the atomic_rmw or generic_atomic_rmw `op` makes of `old`.
mlir::Value applyUpdate(CodeBuilder &b, mlir::Operation *op, mlir::Value old);

/// Replaces the `type` at `pointer` with what `update` makes of it, in a
/// compare-and-swap loop. Returns the old value.
mlir::Value updateByExchange(CodeBuilder &b, mlir::Value pointer,
                             mlir::Type type, Update update,
                             AtomicMode mode = {});

} // namespace heddle

#endif // HEDDLE_SUPPORT_ATOMICS_H
