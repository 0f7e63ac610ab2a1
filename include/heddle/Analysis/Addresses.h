// How the addresses of a flattened kernel relate to each other.

#ifndef HEDDLE_ANALYSIS_ADDRESSES_H
#define HEDDLE_ANALYSIS_ADDRESSES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

/// A plain llvm.load or llvm.store.
struct Access {
  static std::optional<Access> of(mlir::Operation *op);

  mlir::Operation *op;
  mlir::Value pointer;
  mlir::Type type;
  bool isStore;
};

/// The plain accesses in `root`, at any depth.
llvm::SmallVector<Access> collectAccesses(mlir::Operation *root);

/// The pointer that `pointer` was advanced from.
mlir::Value getRootPointer(mlir::Value pointer);

/// Whether `pointer` lies in a heddle.block_buffer.
bool isInBlockBuffer(mlir::Value pointer);

/// Whether `op`, or an op in it, must keep its order with `access`.
bool conflicts(mlir::Operation *op, const Access &access);

/// An integer or a pointer as a constant plus multiples of other values.
///
/// Sums are followed through the sign extension of 32 bits, so two forms with
/// equal terms are their constants apart modulo 2^32. For two valid addresses
/// that is exact, as an index that overflowed would be negative.
struct LinearForm {
  static LinearForm of(mlir::Value value);

  /// Sorted, so that equal sums compare equal.
  llvm::SmallVector<std::pair<const void *, int64_t>> terms;
  int64_t constant = 0;
  /// No extension was followed.
  bool isExact = true;
};

/// An estimate, for choosing between equally right codes, of how far `value`
/// moves when each value that passes `isSource` moves by one. Pointers move by
/// bytes. Nothing if it is not a constant.
std::optional<int64_t>
getStride(mlir::Value value, llvm::function_ref<bool(mlir::Value)> isSource);

/// The stride from one thread to the next in `dimension`.
std::optional<int64_t> getThreadStride(mlir::Value value,
                                       mlir::gpu::Dimension dimension);

/// Whether neighbouring threads access neither neighbours nor one element.
bool isScattered(const Access &access);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_ADDRESSES_H
