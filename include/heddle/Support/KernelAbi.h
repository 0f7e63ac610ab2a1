// How the host describes a kernel, and passes arguments to one on a GPU.

#ifndef HEDDLE_SUPPORT_KERNELABI_H
#define HEDDLE_SUPPORT_KERNELABI_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// A parameter for each scalar of an argument's LLVM type, in order. For
/// memrefs that is upstream's convention.
class KernelAbi {
public:
  /// The most that the parameters may take.
  static constexpr int64_t kMaxBytes = 4096;

  /// With `barePointers`, a memref whose type says all the rest is one pointer.
  KernelAbi(mlir::Operation *kernel, bool barePointers)
      : isNarrow(kernel->hasAttr(kNarrowAttr)), barePointers(barePointers) {}

  llvm::SmallVector<mlir::Type>
  getParameterTypes(mlir::TypeRange arguments) const;
  /// The parameters' offsets in a C struct, and then where the last one ends.
  static llvm::SmallVector<int64_t> getOffsets(mlir::TypeRange parameters);

  Values toParameters(CodeBuilder &b, mlir::ValueRange arguments) const;
  Values toArguments(CodeBuilder &b, mlir::ValueRange parameters,
                     mlir::TypeRange arguments) const;

private:
  bool isBare(mlir::Type argument) const;
  /// The type in which a scalar of `argument` is passed.
  mlir::Type getParameterType(mlir::Type argument, mlir::Type scalar) const;

  bool isNarrow, barePointers;
};

/// Whether upstream's bare-pointer convention can pass a `type`.
bool canBeBarePointer(mlir::MemRefType type);

/// Gives a global that was only declared these fields.
void defineStruct(mlir::LLVM::GlobalOp global, mlir::Location loc,
                  llvm::function_ref<Values(CodeBuilder &)> fields);

} // namespace heddle

#endif // HEDDLE_SUPPORT_KERNELABI_H
