// A matrix product for the CPU.
//
// A block packs a panel of the right factor, which then stays in cache while
// the rows of the left one pass over it, a few at a time.

#include "Product.h"
#include "heddle/Runtime/Abi.h"

using namespace mlir;
using namespace heddle;

Product::Kernel heddle::getPanelKernel(Product &product, const Device &device) {
  constexpr int64_t kRows = 192, kPanelBytes = 32 << 10, kMaxSide = 4096;
  Type type = product.sumType;
  int64_t bytes = getByteSize(type);
  // A row of sums takes two registers, and the rows take most of the 16 or 32.
  int64_t lanes =
      std::min(2 * device.vectorBits / (8 * bytes), abi::kSubgroupSize);
  int64_t group = device.vectorBits >= 512 ? 8 : 6;
  auto getSize = [&](size_t position, int64_t usual) {
    return std::min(position < device.tile.size() ? device.tile[position]
                                                  : usual,
                    kMaxSide);
  };
  // Tiles of about equal height.
  int64_t known = std::max<int64_t>(
      getConstantIntValue(product.lines[Product::Lhs]).value_or(kRows), 1);
  int64_t rows = llvm::alignTo(
      getSize(0, llvm::divideCeilSigned(known,
                                        llvm::divideCeilSigned(known, kRows))),
      group);
  int64_t panelDepth = getSize(2, kPanelBytes / (lanes * bytes));

  auto build = [=, &product](Value lane, Value memory) {
    CodeBuilder &b = product.b;
    // A lane touches only its own column, so there is no barrier.
    auto at = [&](Value row) {
      return b.advance(memory, type, b.add(b.mul(row, lanes), lane));
    };
    Value height =
        b.make<arith::MinSIOp>(product.linesLeft[Product::Lhs], b.index(rows));
    b.forEach(b.index(0), b.index(rows), 1,
              [&](Value row) { b.store(b.zero(type), at(row)); });
    b.forEach(b.index(0), product.depth, panelDepth, [&](Value first) {
      Value count = b.make<arith::MinSIOp>(b.sub(product.depth, first),
                                           b.index(panelDepth));
      b.forEach(b.index(0), count, 1, [&](Value k) {
        b.store(product.getElement(Product::Rhs, lane, b.add(first, k)),
                at(b.add(k, rows)));
      });
      b.forEach(b.index(0), height, group, [&](Value top) {
        Values places = llvm::map_to_vector(
            llvm::seq(group), [&](int64_t i) { return at(b.add(top, i)); });
        Values starts = llvm::map_to_vector(
            places, [&](Value place) { return b.load(type, place); });
        Values sums = b.forLoop(
            b.index(0), count, b.index(1), starts,
            [&](Value k, ValueRange carried) {
              Value rhs = b.load(type, at(b.add(k, rows)));
              Values next;
              for (auto [i, sum] : llvm::enumerate(carried))
                next.push_back(product.addProduct(
                    sum,
                    product.getElement(Product::Lhs,
                                       b.add(top, static_cast<int64_t>(i)),
                                       b.add(first, k)),
                    rhs));
              return next;
            });
        for (auto [sum, place] : llvm::zip(sums, places))
          b.store(sum, place);
      });
    });
  };
  return {{rows, lanes}, lanes, lanes, (rows + panelDepth) * lanes * bytes, 1,
          build};
}
