// Reads and writes what a pointer points to.

#ifndef HEDDLE_TARGETS_VULKAN_ACCESSOR_H
#define HEDDLE_TARGETS_VULKAN_ACCESSOR_H

#include "Arenas.h"

namespace heddle {

class Accessor : public SpirvBuilder {
public:
  /// `pointer` is an address, or else counts the steps into `array`.
  Accessor(mlir::Operation *op, const Arena &arena, Value array, Value pointer)
      : SpirvBuilder(op), arena(arena), array(array), pointer(pointer) {}

  Value loadValue(Type type);
  void storeValue(Value value);
  /// These return the old value. The first gives null for a kind that Vulkan
  /// lacks.
  Value update(mlir::LLVM::AtomicBinOp kind, Value operand);
  Value compareAndSwap(Value expected, Value value);
  Value loadAtomically(Type type);

  Value loadMatrix(LoadMatrixOp op);
  void storeMatrix(StoreMatrixOp op);

private:
  /// The unit that holds the pointer's byte, or a later one. Global memory has
  /// units of any type.
  Value getUnit(Type unit, int64_t later = 0);
  /// The bits of that unit before the byte.
  Value getShift(Type unit);
  Value cutFrom(Value word, Type type);
  /// `value` in its place in a unit of zeros, and the mask of the rest.
  std::pair<Value, Value> placeIn(Type unit, Value value);
  Type getAtomicUnit(Type type);
  Value swapUnit(Value expected, Value value);
  mlir::spirv::MemoryAccessAttr getAccess();
  mlir::IntegerAttr getAlignment(int64_t bytes);
  /// The pointer and the stride that SPIR-V takes for a matrix.
  std::pair<Value, Value> locateMatrix(Type matrix, int64_t lead);
  mlir::spirv::Scope getAtomicScope() const;

  const Arena &arena;
  Value array, pointer;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_VULKAN_ACCESSOR_H
