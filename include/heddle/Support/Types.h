// How values lie in memory.

#ifndef HEDDLE_SUPPORT_TYPES_H
#define HEDDLE_SUPPORT_TYPES_H

#include "heddle/Support/Upstream.h"

namespace heddle {

/// Whether a scalar takes more room in a memref than in a vector, as i1 does.
bool isPaddedInMemory(mlir::Type type);

/// The LLVM type that holds a `type` in memory. Integers take whole bytes.
mlir::Type getStorageType(mlir::Type type);

/// The distance between neighbours in an array of `type`.
int64_t getByteSize(mlir::Type type);

/// The bytes that a memref spans, or nothing if that is not static. A size too
/// large to count saturates.
std::optional<int64_t> getStaticBytes(mlir::MemRefType type);

bool isWorkgroupMemory(mlir::MemRefType type);

/// An integer, index, float or pointer: what a SIMD lane can hold.
bool isScalar(mlir::Type type);

/// The type that `type` becomes in the LLVM dialect on the CPU, or null.
mlir::Type getLLVMType(mlir::Type type);

/// The struct in which a launch passes a kernel's arguments.
mlir::LLVM::LLVMStructType getArgumentsType(mlir::MLIRContext *context,
                                            mlir::TypeRange arguments);

/// `type` with every memref in the default memory space.
mlir::Type stripMemorySpaces(mlir::Type type);

/// Applies `replace` to every type in `root`, nested types included, and drops
/// the casts that this leaves with nothing to do.
void replaceTypes(mlir::Operation *root,
                  llvm::function_ref<mlir::Type(mlir::Type)> replace);

} // namespace heddle

#endif // HEDDLE_SUPPORT_TYPES_H
