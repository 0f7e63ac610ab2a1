// Computes vector ops one element at a time. Elements are in row-major order.

#ifndef HEDDLE_SUPPORT_ELEMENTS_H
#define HEDDLE_SUPPORT_ELEMENTS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

using ElementGetter =
    llvm::function_ref<mlir::Value(mlir::Value vector, size_t index)>;

/// Is told which element of a memref an address was computed for.
using AddressObserver = llvm::function_ref<void(
    mlir::Value pointer, mlir::Value memref, mlir::ValueRange indices)>;

Values extractElements(CodeBuilder &b, mlir::Value vector);

/// Emits scalar code for `op` before it, and returns the elements of all its
/// results in turn. Returns nothing for an op that has no rule.
std::optional<Values> computeByElement(mlir::Operation *op,
                                       ElementGetter getElement,
                                       AddressObserver observer = nullptr);

/// Replaces `op` with such code, if it has a rule.
void expandByElement(mlir::Operation *op, AddressObserver observer = nullptr);

} // namespace heddle

#endif // HEDDLE_SUPPORT_ELEMENTS_H
