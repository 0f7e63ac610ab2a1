// Finds what each pointer of a kernel points into.

#ifndef HEDDLE_TARGETS_VULKAN_ARENAS_H
#define HEDDLE_TARGETS_VULKAN_ARENAS_H

#include "SpirvBuilder.h"

#include <deque>

namespace heddle {

/// The buffers that some pointer may point into, as one array. SPIR-V has
/// addresses only for global memory.
struct Arena {
  bool isGlobal() const {
    return storage == mlir::spirv::StorageClass::PhysicalStorageBuffer;
  }

  mlir::spirv::StorageClass storage =
      mlir::spirv::StorageClass::PhysicalStorageBuffer;
  int64_t bytes = 0;
  /// The offset of the buffer that each op makes.
  llvm::MapVector<mlir::Operation *, int64_t> buffers;
  /// The array's element, which other types are made of or cut from.
  mlir::Type unit;
  /// The bytes that a pointer counts in: the unit's, or a part of them.
  int64_t step = 1;
};

class Arenas {
public:
  /// Reports a pointer that may be in two kinds of memory.
  mlir::LogicalResult analyze(mlir::gpu::GPUFuncOp kernel);

  Arena &operator[](mlir::Value pointer) { return *byPointer.at(pointer); }

  std::deque<Arena> all;
  llvm::DenseMap<mlir::Value, Arena *> byPointer;
};

bool isAtomicAccess(mlir::Operation *op);

/// The bytes by which the indices of `op` move a pointer, or nothing if a field
/// of a struct is among them.
std::optional<llvm::SmallVector<int64_t>> getScales(mlir::LLVM::GEPOp op);

} // namespace heddle

#endif // HEDDLE_TARGETS_VULKAN_ARENAS_H
