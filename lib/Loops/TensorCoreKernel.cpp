// A product of f16 or bf16 matrices, on NVIDIA's tensor cores.
//
// Slices of the factors go through a ring of stages in shared memory. wgmma
// reads the same 128-byte swizzle, so it could replace `multiply` alone.

#include "Product.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/TensorCores.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace heddle;

using enum Product::Side;
using Side = Product::Side;

/// Two by two warps, each with a quarter of the tile.
static constexpr int64_t kThreads = 4 * abi::kSubgroupSize;
static constexpr int64_t kSliceDepth = 64;
/// The elements in 16 bytes, which is what a copy or a row of ldmatrix moves.
static constexpr int64_t kChunk = 8;
static constexpr int64_t kElementBytes = 2;
static constexpr int64_t kMmaRows = 16, kMmaDepth = 16;

namespace {
class TensorCoreKernel {
public:
  TensorCoreKernel(Product &product, const Device &device)
      : product(product), b(product.b), element(product.getStoredType(Lhs)),
        isAmpere(device.capability >= 80), stages(isAmpere ? 3 : 2),
        tile(pickTile(product, device)) {
    // sm_75 has 64 KiB.
    if (!isAmpere)
      tile[Lhs] = 64;
  }

  /// Eight more keep the stores of a half-warp in different banks.
  int64_t getPitch() const { return tile[Rhs] + 8; }
  int64_t getStageElements() const {
    return (tile[Lhs] + tile[Rhs]) * kSliceDepth;
  }

  Product::Kernel describe() const {
    return {tile,
            kThreads,
            getPitch(),
            std::max<int64_t>(stages * getStageElements() * kElementBytes,
                              tile[Lhs] * getPitch() * sizeof(float)),
            8,
            [kernel = *this](Value thread, Value memory) mutable {
              kernel.build(thread, memory);
            }};
  }

private:
  /// The length of a slice's rows, which run as they do in the factor.
  int64_t getWidth(Side side) {
    return product.isDepthContiguous(side) ? kSliceDepth : tile[side];
  }

  /// The chunks of a row are permuted by its number, so that eight rows have
  /// theirs in different banks.
  Value find(Side side, Value stage, Value row, Value chunk) {
    Value place = b.make<arith::XOrIOp>(chunk, b.urem(row, 8));
    Value offset = b.add(b.mul(row, getWidth(side)), b.mul(place, kChunk));
    return b.advance(
        b.advance(memory, element,
                  b.add(b.mul(stage, getStageElements()),
                        side == Lhs ? 0 : tile[Lhs] * kSliceDepth)),
        element, offset);
  }

  Value getSource(Side side, Value first, Value row, Value column) {
    return product.isDepthContiguous(side)
               ? product.getAddress(side, row, b.add(first, column))
               : product.getAddress(side, column, b.add(first, row));
  }

  /// Whether each chunk of a factor is 16 aligned bytes.
  Value isAligned(Side side) {
    auto getNumber = [&](int64_t row, int64_t column) -> Value {
      return b.make<LLVM::PtrToIntOp>(
          b.getI64Type(),
          getSource(side, b.index(0), b.index(row), b.index(column)));
    };
    Value start = getNumber(0, 0);
    Value isDense =
        b.compare(Predicate::eq, b.sub(getNumber(0, 1), start), kElementBytes);
    Value bits = b.make<arith::OrIOp>(start, getNumber(1, 0));
    return b.bitAnd(
        isDense,
        b.compare(Predicate::eq, b.urem(bits, kChunk * kElementBytes), 0));
  }

  /// Copies `count` elements, and fills the chunk up with zeros.
  void copyChunk(Value to, Value count, bool isAligned,
                 function_ref<Value(Value)> getFrom) {
    if (isAligned && isAmpere) {
      Value from = b.make<LLVM::AddrSpaceCastOp>(
          b.getType<LLVM::LLVMPointerType>(
              static_cast<unsigned>(NVVM::NVVMMemorySpace::Global)),
          getFrom(b.index(0)));
      b.make<NVVM::CpAsyncOp>(
          toSharedSpace(b, to), from, kChunk * kElementBytes,
          NVVM::LoadCacheModifierKind::CG,
          b.castInteger(b.mul(count, kElementBytes), b.getI32Type()));
      return;
    }
    auto chunk = VectorType::get(4, b.getI32Type());
    constexpr int64_t kBytes = kChunk * kElementBytes;
    b.ifElse(
        isAligned ? b.compare(Predicate::eq, count, kChunk) : b.boolean(false),
        {},
        [&] {
          b.make<LLVM::StoreOp>(
              b.make<LLVM::LoadOp>(chunk, getFrom(b.index(0)), kBytes), to,
              kBytes);
          return Values();
        },
        [&] {
          b.make<LLVM::StoreOp>(b.zero(chunk), to, kBytes);
          b.forEach(b.index(0), count, 1, [&](Value i) {
            b.store(b.load(element, getFrom(i)), b.advance(to, element, i));
          });
          return Values();
        });
  }

  /// Starts to copy the slice from depth `first` on, which may be past the end.
  void fetch(Value first, Value stage, bool isAligned) {
    for (Side side : {Lhs, Rhs}) {
      int64_t chunks = getWidth(side) / kChunk;
      std::array<Value, 2> left = {
          product.isWhole[side] ? b.index(tile[side]) : product.linesLeft[side],
          b.sub(product.depth, first)};
      if (!product.isDepthContiguous(side))
        std::swap(left[0], left[1]);
      Value chunk = b.urem(thread, chunks);
      Value column = b.mul(chunk, kChunk);
      Value inRow = b.make<arith::MinSIOp>(
          b.make<arith::MaxSIOp>(b.sub(left[1], column), b.index(0)),
          b.index(kChunk));
      auto copyRow = [&](Value top) {
        Value row = b.add(b.udiv(thread, chunks), top);
        copyChunk(find(side, stage, row, chunk),
                  b.select(b.compare(Predicate::slt, row, left[0]), inRow,
                           b.index(0)),
                  isAligned, [&](Value i) {
                    return getSource(side, first, row, b.add(column, i));
                  });
      };
      int64_t rows = tile[side] * kSliceDepth / getWidth(side);
      if (!isAligned)
        b.forEach(b.index(0), b.index(rows), kThreads / chunks, copyRow);
      for (int64_t top = 0; isAligned && top < rows; top += kThreads / chunks)
        copyRow(b.index(top));
    }
    if (isAmpere)
      b.make<NVVM::CpAsyncCommitGroupOp>();
  }

  Value getWarpCorner(Side side) {
    Value warp = b.udiv(thread, abi::kSubgroupSize);
    return b.mul(side == Lhs ? b.udiv(warp, 2) : b.urem(warp, 2),
                 tile[side] / 2);
  }

  /// Four tiles for each 16 of the warp's lines, in the order of mma.sync's
  /// registers: by line first on the left, and by depth first on the right.
  SmallVector<Values> loadTiles(Side side, Value stage, int64_t k) {
    Value lane = b.urem(thread, abi::kSubgroupSize);
    Value within = b.urem(lane, kTileLines);
    Value byLine = b.urem(b.udiv(lane, kTileLines), 2);
    Value byDepth = b.udiv(lane, 2 * kTileLines);
    if (side == Rhs)
      std::swap(byLine, byDepth);
    Value depth = b.add(byDepth, k / kChunk);
    SmallVector<Values> all;
    for (int64_t first = 0; first < tile[side] / 2; first += kMmaRows) {
      // Both count in tiles.
      Value line = b.add(
          b.add(b.udiv(getWarpCorner(side), kTileLines), first / kTileLines),
          byLine);
      bool isByDepth = product.isDepthContiguous(side);
      Value row = b.add(b.mul(isByDepth ? line : depth, kTileLines), within);
      all.push_back(buildTileLoad(
          b, find(side, stage, row, isByDepth ? depth : line), 4, !isByDepth));
    }
    return all;
  }

  /// `sums` has four for each 16 by 8 of the warp's part. `meanwhile` comes
  /// once the first tiles are on their way.
  Values multiply(Value stage, Values sums, function_ref<void()> meanwhile) {
    for (int64_t k = 0; k < kSliceDepth; k += kMmaDepth) {
      SmallVector<Values> lhs = loadTiles(Lhs, stage, k);
      SmallVector<Values> rhs = loadTiles(Rhs, stage, k);
      if (k == 0)
        meanwhile();
      Value *next = sums.begin();
      for (ArrayRef<Value> x : lhs) {
        for (size_t column : llvm::seq(2 * rhs.size())) {
          ArrayRef<Value> y =
              ArrayRef(rhs[column / 2]).slice(column % 2 * 2, 2);
          // sm_75 goes half as deep.
          int64_t deep = isAmpere ? 2 : 1;
          for (int64_t half = 0; half < 2; half += deep)
            llvm::copy(buildMma(b, {kMmaRows, deep * kChunk, element, element},
                                x.slice(2 * half, 2 * deep),
                                y.slice(half, deep), ArrayRef(next, 4)),
                       next);
          next += 4;
        }
      }
    }
    return sums;
  }

  /// Lets `pending` slices stay under way.
  void awaitSlices(int64_t pending) {
    if (isAmpere)
      b.make<NVVM::CpAsyncWaitGroupOp>(pending);
    b.make<gpu::BarrierOp>();
  }

  Values buildPipeline(bool isAligned) {
    for (int64_t stage : llvm::seq(stages - 1))
      fetch(b.index(stage * kSliceDepth), b.index(stage), isAligned);
    Values starts(tile[Lhs] * tile[Rhs] / kThreads, b.zero(b.getF32Type()));
    // The stage to read, and the one that the round before has read.
    starts.append({b.index(0), b.index(stages - 1)});
    Values results = b.forLoop(
        b.index(0), product.depth, b.index(kSliceDepth), starts,
        [&](Value first, ValueRange carried) {
          Value full = carried.take_back(2)[0];
          Value free = carried.back();
          awaitSlices(stages - 2);
          Values next = multiply(full, carried.drop_back(2), [&] {
            fetch(b.add(first, (stages - 1) * kSliceDepth), free, isAligned);
          });
          next.append({b.select(b.compare(Predicate::eq, full, stages - 1),
                                b.index(0), b.add(full, 1)),
                       full});
          return next;
        });
    results.pop_back_n(2);
    return results;
  }

  void storeSums(const Values &sums) {
    Value lane = b.urem(thread, abi::kSubgroupSize);
    Value row = b.add(getWarpCorner(Lhs), b.udiv(lane, kRunsPerLine));
    Value column =
        b.add(getWarpCorner(Rhs), b.mul(b.urem(lane, kRunsPerLine), 2));
    Value first = b.advance(memory, b.getF32Type(),
                            b.add(b.mul(row, getPitch()), column));
    int64_t across = tile[Rhs] / 2 / kTileLines;
    for (int64_t i = 0; i < std::ssize(sums); i += 2) {
      int64_t top = i / 4 / across * kMmaRows + i / 2 % 2 * kTileLines;
      Value pair = b.make<vector::FromElementsOp>(
          VectorType::get(2, b.getF32Type()), ArrayRef(sums).slice(i, 2));
      b.make<LLVM::StoreOp>(
          pair,
          b.advance(first, b.getF32Type(),
                    top * getPitch() + i / 4 % across * kTileLines),
          2 * sizeof(float));
    }
  }

  void build(Value id, Value shared) {
    thread = id;
    memory = shared;
    auto run = [&](bool isAligned) {
      Values sums = buildPipeline(isAligned);
      // The sums take the place of the stages.
      awaitSlices(0);
      storeSums(sums);
      return Values();
    };
    b.ifElse(
        b.bitAnd(isAligned(Lhs), isAligned(Rhs)), {}, [&] { return run(true); },
        [&] { return run(false); });
    b.make<gpu::BarrierOp>();
  }

  Product &product;
  CodeBuilder &b;
  Type element;
  bool isAmpere;
  int64_t stages;
  std::array<int64_t, 2> tile;
  Value thread, memory;
};
} // namespace

std::optional<Product::Kernel>
heddle::getTensorCoreKernel(Product &product, const Device &device) {
  Type element = product.getStoredType(Lhs);
  if (device.capability == 0 ||
      !(element.isF16() || (element.isBF16() && device.capability >= 80)) ||
      element != product.getStoredType(Rhs) || !product.sumType.isF32() ||
      !product.isLinear())
    return std::nullopt;
  return TensorCoreKernel(product, device).describe();
}
