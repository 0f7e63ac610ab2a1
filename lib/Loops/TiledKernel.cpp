// A matrix product for a GPU's ordinary cores.

#include "Product.h"

using namespace mlir;
using namespace heddle;

Product::Kernel heddle::getTiledKernel(Product &product, const Device &device) {
  // The threads are a square, and each has runs of neighbouring lines, which
  // one instruction can load.
  constexpr int64_t kSide = 16, kThreads = kSide * kSide, kRun = 4, kDepth = 16;
  Type type = product.sumType;
  int64_t bytes = getByteSize(type);
  std::array<int64_t, 2> tile = pickTile(product, device);
  // Registers and shared memory have room for no more.
  if (bytes > 4 || device.capability < 80)
    tile = {64, 64};
  int64_t pitch = tile[1] + kRun;

  auto build = [=, &product](Value thread, Value memory) {
    CodeBuilder &b = product.b;
    using enum Product::Side;
    // Each factor is kept with its lines contiguous.
    auto at = [&](Product::Side side, Value line, Value k) {
      return b.advance(memory, type,
                       b.add(b.add(b.mul(k, tile[side] + kRun), line),
                             side == Lhs ? 0 : kDepth * (tile[Lhs] + kRun)));
    };
    auto stage = [&](Product::Side side, Value first) {
      for (int64_t start = 0; start < tile[side] * kDepth; start += kThreads) {
        Value number = b.add(thread, start);
        bool isByDepth = product.isDepthContiguous(side);
        Value line =
            isByDepth ? b.udiv(number, kDepth) : b.urem(number, tile[side]);
        Value k =
            isByDepth ? b.urem(number, kDepth) : b.udiv(number, tile[side]);
        Value wanted = b.add(first, k);
        Value element = product.getElement(
            side, line,
            b.make<arith::MinSIOp>(wanted, b.add(product.depth, -1)));
        b.store(b.select(b.compare(Predicate::slt, wanted, product.depth),
                         element, b.zero(type)),
                at(side, line, k));
      }
    };
    auto getLines = [&](Product::Side side) {
      Value own = b.mul(
          side == Lhs ? b.udiv(thread, kSide) : b.urem(thread, kSide), kRun);
      return llvm::map_to_vector(llvm::seq(tile[side] / kSide), [&](int64_t i) {
        return b.add(own, i / kRun * kSide * kRun + i % kRun);
      });
    };
    std::array<Values, 2> lines = {getLines(Lhs), getLines(Rhs)};
    auto addLayer = [&](Value k, ValueRange sums) {
      auto load = [&](Product::Side side) {
        return llvm::map_to_vector(lines[side], [&](Value line) {
          return b.load(type, at(side, line, k));
        });
      };
      Values next, rhs = load(Rhs);
      for (Value x : load(Lhs))
        for (Value y : rhs)
          next.push_back(product.addProduct(sums[next.size()], x, y));
      return next;
    };
    Values sums =
        b.forLoop(b.index(0), product.depth, b.index(kDepth),
                  Values(lines[Lhs].size() * lines[Rhs].size(), b.zero(type)),
                  [&](Value first, ValueRange carried) {
                    stage(Lhs, first);
                    stage(Rhs, first);
                    b.make<gpu::BarrierOp>();
                    Values next = b.forLoop(b.index(0), b.index(kDepth),
                                            b.index(1), carried, addLayer);
                    b.make<gpu::BarrierOp>();
                    return next;
                  });
    const Value *sum = sums.begin();
    for (Value row : lines[Lhs])
      for (Value column : lines[Rhs])
        b.store(*sum++,
                b.advance(memory, type, b.add(b.mul(row, pitch), column)));
    b.make<gpu::BarrierOp>();
  };
  return {tile, kThreads, pitch, tile[0] * pitch * bytes, 4, build};
}
