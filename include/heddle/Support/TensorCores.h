// Builds NVIDIA's mma.sync and ldmatrix.

#ifndef HEDDLE_SUPPORT_TENSORCORES_H
#define HEDDLE_SUPPORT_TENSORCORES_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// A warp holds a matrix as tiles of 8 rows, or for B of 8 columns. Lane `l`
/// has a run of neighbours from line `l / 4` of each, the `l % 4`th of four.
inline constexpr int64_t kTileLines = 8;
inline constexpr int64_t kRunsPerLine = 4;

/// One mma.sync, with 8 columns. An f32 operand is read as tf32.
struct MmaShape {
  int64_t rows, depth;
  mlir::Type lhs, rhs;
};

/// `lhs` and `rhs` have a run for each tile, as a vector or as a scalar of 32
/// bits or more. Those of `lhs` go down first. `sums` has two for each 8 rows.
Values buildMma(CodeBuilder &b, MmaShape shape, mlir::ValueRange lhs,
                mlir::ValueRange rhs, mlir::ValueRange sums);

/// Loads 1, 2 or 4 tiles of 16-bit elements from workgroup memory, and returns
/// the runs as i32. Lane `l` names row `l % 8` of tile `l / 8`.
Values buildTileLoad(CodeBuilder &b, mlir::Value row, int64_t count,
                     bool transposes);

/// `pointer` in NVVM's shared address space.
mlir::Value toSharedSpace(CodeBuilder &b, mlir::Value pointer);
bool isSharedPointer(mlir::Type type);

/// The fields of an LLVM struct, or else `value` alone.
Values unpack(CodeBuilder &b, mlir::Value value);

} // namespace heddle

#endif // HEDDLE_SUPPORT_TENSORCORES_H
