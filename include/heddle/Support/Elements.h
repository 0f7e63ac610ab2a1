// Computes vector ops one element at a time. Elements are in row-major order.

#ifndef HEDDLE_SUPPORT_ELEMENTS_H
#define HEDDLE_SUPPORT_ELEMENTS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

using ElementGetter =
    llvm::function_ref<mlir::Value(mlir::Value vector, size_t index)>;

Values extractElements(CodeBuilder &b, mlir::Value vector);

/// Emits scalar code for `op` before it, and returns the elements of all its
/// results in turn. Returns nothing for an op that has no rule.
std::optional<Values> computeByElement(mlir::Operation *op,
                                       ElementGetter getElement);

} // namespace heddle

#endif // HEDDLE_SUPPORT_ELEMENTS_H
