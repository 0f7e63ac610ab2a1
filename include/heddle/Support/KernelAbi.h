// How the host describes a kernel, and passes arguments to one on a GPU.

#ifndef HEDDLE_SUPPORT_KERNELABI_H
#define HEDDLE_SUPPORT_KERNELABI_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// How a memref is passed.
enum class Convention : uint8_t {
  /// Upstream's: all fields of its descriptor.
  Descriptors,
  /// The same, but one whose type says all the rest is one pointer.
  BarePointers,
  /// Its pointer, then those of getMemRefFields that are dynamic.
  Compact,
};

/// For the options of passes.
llvm::cl::ValuesClass getConventionNames();

/// The offset, the sizes and the strides that `type` gives.
llvm::SmallVector<int64_t> getMemRefFields(mlir::MemRefType type);

/// A parameter for each scalar of an argument's LLVM type, in order.
class KernelAbi {
public:
  /// The most that the parameters may take.
  static constexpr int64_t kMaxBytes = 4096;

  KernelAbi(mlir::Operation *kernel, Convention convention)
      : isNarrow(kernel->hasAttr(kNarrowAttr)), convention(convention) {}

  llvm::SmallVector<mlir::Type>
  getParameterTypes(mlir::TypeRange arguments) const;
  /// The parameters' offsets in a C struct, and then where the last one ends.
  static llvm::SmallVector<int64_t> getOffsets(mlir::TypeRange parameters);

  /// abi::Arguments::pointerOffsets.
  llvm::SmallVector<int64_t> getPointerOffsets(mlir::TypeRange arguments) const;

  Values toParameters(CodeBuilder &b, mlir::ValueRange arguments) const;
  /// Not for the compact convention.
  Values toArguments(CodeBuilder &b, mlir::ValueRange parameters,
                     mlir::TypeRange arguments) const;

private:
  /// Whether it is passed as a pointer and its dynamic fields.
  bool isCompact(mlir::Type argument) const;
  /// The type in which a scalar of `argument` is passed.
  mlir::Type getParameterType(mlir::Type argument, mlir::Type scalar) const;

  bool isNarrow;
  Convention convention;
};

/// Whether upstream's bare-pointer convention can pass a `type`.
bool canBeBarePointer(mlir::MemRefType type);

/// Gives a global that was only declared these fields.
void defineStruct(mlir::LLVM::GlobalOp global, mlir::Location loc,
                  llvm::function_ref<Values(CodeBuilder &)> fields);

} // namespace heddle

#endif // HEDDLE_SUPPORT_KERNELABI_H
