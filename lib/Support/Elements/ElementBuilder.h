// What the rules for each family of vector ops share.

#ifndef HEDDLE_SUPPORT_ELEMENTS_ELEMENTBUILDER_H
#define HEDDLE_SUPPORT_ELEMENTS_ELEMENTBUILDER_H

#include "heddle/Support/Elements.h"

namespace heddle {

using Position = llvm::SmallVector<int64_t>;

/// The positions in a vector, in row-major order. A scalar has one.
llvm::SmallVector<Position> getPositions(mlir::Type type);
int64_t getLinear(mlir::Type type, llvm::ArrayRef<int64_t> position);
/// Computes each element of the first result of `op`.
Values mapResult(mlir::Operation *op,
                 llvm::function_ref<mlir::Value(Position)> compute);

/// A scalar counts as its own only element.
class ElementBuilder : public CodeBuilder {
public:
  ElementBuilder(mlir::Operation *op, ElementGetter getElement,
                 AddressObserver observer)
      : CodeBuilder(op), getElement(getElement), observer(observer) {}

  /// The address of an element whose indices must each be within bounds.
  Value addressWithin(Value memref, ValueRange indices);

  Value element(Value value, size_t index);
  Values elements(Value value);
  Value at(Value value, llvm::ArrayRef<int64_t> position) {
    return element(value, getLinear(value.getType(), position));
  }

private:
  ElementGetter getElement;
  AddressObserver observer;
};

/// Each is as computeByElement, for the ops of its family.
std::optional<Values> splitMovement(ElementBuilder &b, mlir::Operation *op);
std::optional<Values> splitAccess(ElementBuilder &b, mlir::Operation *op);
std::optional<Values> splitArithmetic(ElementBuilder &b, mlir::Operation *op);

} // namespace heddle

#endif // HEDDLE_SUPPORT_ELEMENTS_ELEMENTBUILDER_H
