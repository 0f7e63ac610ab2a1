// Computes vector ops one element at a time.

#include "ElementBuilder.h"

using namespace mlir;
using namespace heddle;

SmallVector<Position> heddle::getPositions(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.getRank() == 0)
    return {Position()};
  Position strides = computeStrides(vector.getShape());
  return llvm::map_to_vector(
      llvm::seq(vector.getNumElements()),
      [&](int64_t i) { return delinearize(i, strides); });
}

Values heddle::mapResult(Operation *op, function_ref<Value(Position)> compute) {
  return llvm::map_to_vector(getPositions(op->getResult(0).getType()), compute);
}

int64_t heddle::getLinear(Type type, ArrayRef<int64_t> position) {
  int64_t linear = 0;
  for (auto [dim, index] : llvm::enumerate(position))
    linear = linear * cast<VectorType>(type).getDimSize(dim) + index;
  return linear;
}

Value ElementBuilder::element(Value value, size_t index) {
  return isa<VectorType>(value.getType()) ? getElement(value, index) : value;
}

Values ElementBuilder::elements(Value value) {
  return llvm::map_to_vector(llvm::seq(getPositions(value.getType()).size()),
                             [&](size_t i) { return element(value, i); });
}

Values heddle::extractElements(CodeBuilder &b, Value vector) {
  return llvm::map_to_vector(
      getPositions(vector.getType()), [&](const Position &position) -> Value {
        return b.make<vector::ExtractOp>(vector, position);
      });
}

std::optional<Values> heddle::computeByElement(Operation *op,
                                               ElementGetter getElement) {
  ElementBuilder b(op, getElement);
  for (auto split : {splitMovement, splitAccess, splitArithmetic})
    if (std::optional<Values> results = split(b, op))
      return results;
  return std::nullopt;
}
