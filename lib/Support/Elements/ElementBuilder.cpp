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

Value ElementBuilder::addressWithin(Value memref, ValueRange indices) {
  Value pointer = address(memref, indices);
  if (observer)
    observer(pointer, memref, indices);
  return pointer;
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
                                               ElementGetter getElement,
                                               AddressObserver observer) {
  ElementBuilder b(op, getElement, observer);
  for (auto split : {splitMovement, splitAccess, splitArithmetic})
    if (std::optional<Values> results = split(b, op))
      return results;
  return std::nullopt;
}

void heddle::expandByElement(Operation *op, AddressObserver observer) {
  CodeBuilder b(op);
  DenseMap<Value, Values> elements;
  for (Value operand : op->getOperands())
    if (isa<VectorType>(operand.getType()))
      elements[operand] = extractElements(b, operand);
  std::optional<Values> results = computeByElement(
      op, [&](Value vector, size_t index) { return elements[vector][index]; },
      observer);
  if (!results)
    return;
  Values replacements;
  ValueRange rest = *results;
  for (Type type : op->getResultTypes()) {
    auto vector = dyn_cast<VectorType>(type);
    ValueRange own = rest.take_front(vector ? vector.getNumElements() : 1);
    replacements.push_back(vector ? b.make<vector::FromElementsOp>(type, own)
                                  : own.front());
    rest = rest.drop_front(own.size());
  }
  replaceOp(op, replacements);
}
