// A nest that is a matrix product, and what its kernels have in common.

#ifndef HEDDLE_LOOPS_PRODUCT_H
#define HEDDLE_LOOPS_PRODUCT_H

#include "Mapping.h"

namespace heddle {

/// Parallel loops around one sum of products. What else the body does, such as
/// to add a bias, runs once the sums of a tile are there.
class Product {
public:
  enum Side : uint8_t { Lhs, Rhs };

  static std::optional<Product> match(llvm::ArrayRef<Loop> band);
  /// Replaces the nest with a launch.
  void lower(const Device &device);

  /// A block's part of the result, and how it is computed.
  struct Kernel {
    std::array<int64_t, 2> tile;
    int64_t threads;
    /// The elements from one row of the sums to the next.
    int64_t pitch;
    /// The workgroup memory that it needs. The sums are left at its start.
    int64_t bytes;
    /// How many points a thread finishes together.
    int64_t batch;
    std::function<void(mlir::Value thread, mlir::Value memory)> build;
  };

  // For kernels. A line is a row of the left factor or a column of the right,
  // counted from the tile's first.

  /// A factor's element, as the type of the sums. A line that is past the end
  /// gives the last one; `k` must be within the depth.
  mlir::Value getElement(Side side, mlir::Value line, mlir::Value k);
  /// Its address, in bounds or not.
  mlir::Value getAddress(Side side, mlir::Value line, mlir::Value k);
  mlir::Type getStoredType(Side side) { return loads[side].getType(); }
  /// Whether it is `k` that goes to the next element in memory, and not the
  /// line.
  bool isDepthContiguous(Side side);
  /// Whether addresses are linear in the line and in `k`.
  bool isLinear();
  /// `sum + lhs * rhs`.
  mlir::Value addProduct(mlir::Value sum, mlir::Value lhs, mlir::Value rhs);

  CodeBuilder b;
  mlir::Type sumType;
  mlir::Value depth;
  /// Of the whole product, and from the tile's first on.
  std::array<mlir::Value, 2> lines, linesLeft;
  /// Whether the tile is known to divide the lines.
  std::array<bool, 2> isWhole = {};

private:
  explicit Product(llvm::ArrayRef<Loop> band) : b(band.front()), band(band) {}

  bool matchSum();
  mlir::IRMapping mapPoint(mlir::Value row, mlir::Value column);
  mlir::Value copy(mlir::Value value, mlir::IRMapping &mapping);
  mlir::IRMapping mapElement(Side side, mlir::Value line, mlir::Value k);
  void finish(const Kernel &kernel, mlir::Value thread, mlir::Value sums);
  void finishPoints(llvm::ArrayRef<std::array<mlir::Value, 2>> points,
                    const Kernel &kernel, mlir::Value sums);

  Loops band;
  Loop sum;
  std::array<mlir::Value, 2> factors;
  std::array<mlir::memref::LoadOp, 2> loads;
  /// The levels of the loops over rows and columns.
  std::array<size_t, 2> levels = {};
  /// The first round of each loop of the band, in the running block.
  Values corner;
};

/// Each thread keeps a column of sums in SIMD lanes.
Product::Kernel getPanelKernel(Product &product, const Device &device);
/// Each thread keeps a square of sums, and the block shares its factors.
Product::Kernel getTiledKernel(Product &product, const Device &device);
std::optional<Product::Kernel> getTensorCoreKernel(Product &product,
                                                   const Device &device);

/// A GPU's tile, with sides of 64 or 128: the nearest to what --tile asks for,
/// or the large one if that gives enough blocks.
std::array<int64_t, 2> pickTile(const Product &product, const Device &device);

} // namespace heddle

#endif // HEDDLE_LOOPS_PRODUCT_H
