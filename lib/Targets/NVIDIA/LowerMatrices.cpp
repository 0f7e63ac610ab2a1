// Lowers subgroup_mma ops to mma.sync.
//
// Unlike those of wmma, its fragments have a known layout and need no
// alignment.

#include "heddle/Support/TensorCores.h"
#include "heddle/Targets/NVIDIA/Architecture.h"
#include "heddle/Targets/NVIDIA/Passes.h"
#include "heddle/Transforms/MatrixBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERNVIDIAMATRICES
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using gpu::MMAMatrixType;

namespace {
/// How a matrix divides into tiles.
struct Tiling {
  explicit Tiling(MMAMatrixType type) : isB(type.getOperand() == "BOp") {
    Type element = type.getElementType();
    // An f32 run feeds two depths of the instruction. A and B agree on which.
    run = type.getOperand() == "COp" ? 2
          : element.isInteger(8)     ? 4
          : element.isF64()          ? 1
                                     : 2;
    (isB ? height : width) = kRunsPerLine * run;
    fits = type.getShape()[0] % height == 0 && type.getShape()[1] % width == 0;
    down = type.getShape()[0] / height;
    across = type.getShape()[1] / width;
  }

  bool operator==(const Tiling &) const = default;

  bool isB, fits;
  int64_t run, height = kTileLines, width = kTileLines, down, across;
};

class WarpMatrixBuilder final : public MatrixBuilder {
public:
  WarpMatrixBuilder(Operation *op, const Architecture &arch)
      : MatrixBuilder(op, abi::kSubgroupSize), arch(arch) {}

  SmallVector<Position> positions(MMAMatrixType type) override {
    Tiling tiles(type);
    Value lane = laneId();
    Value line = udiv(lane, kRunsPerLine);
    Value first = mul(urem(lane, kRunsPerLine), tiles.run);
    SmallVector<Position> result;
    for (int64_t tile : llvm::seq(tiles.down * tiles.across)) {
      for (int64_t i : llvm::seq(tiles.run)) {
        Value along = add(first, i);
        result.push_back(
            {add(tiles.isB ? along : line, tile / tiles.across * tiles.height),
             add(tiles.isB ? line : along, tile % tiles.across * tiles.width)});
      }
    }
    return result;
  }

  Values loadElements(const Place &place) override {
    Type element = getFragmentType(place.type).getElementType();
    auto scalars = [&] { return MatrixBuilder::loadElements(place); };
    if (place.isInWorkgroup && element.isF16())
      return ifAligned(
          place, kTileLines, [&] { return loadTiles(place); }, scalars);
    int64_t run = getContiguousRun(place);
    auto vectors = [&] {
      Values all;
      for (auto [i, at] : llvm::enumerate(addresses(place)))
        if (i % run == 0)
          llvm::append_range(
              all, split(make<LLVM::LoadOp>(VectorType::get(run, element), at,
                                            run * getByteSize(element))));
      return all;
    };
    return ifAligned(place, run, vectors, scalars);
  }

  void storeElements(const Place &place, const Values &elements) override {
    int64_t run = getContiguousRun(place);
    auto vectors = [&] {
      for (auto [i, at] : llvm::enumerate(addresses(place)))
        if (i % run == 0)
          make<LLVM::StoreOp>(pack(ArrayRef(elements).slice(i, run)), at,
                              run * getByteSize(elements[i].getType()));
      return Values();
    };
    auto scalars = [&] {
      MatrixBuilder::storeElements(place, elements);
      return Values();
    };
    ifAligned(place, run, vectors, scalars, /*hasResults=*/false);
  }

  Values multiply(gpu::SubgroupMmaComputeOp op, const Values &start) override {
    auto lhsType = cast<MMAMatrixType>(op.getOpA().getType());
    auto rhsType = cast<MMAMatrixType>(op.getOpB().getType());
    Type element = lhsType.getElementType();
    Tiling lhs(lhsType), rhs(rhsType);
    Values lhsElements = elements(op.getOpA());
    Values rhsElements = elements(op.getOpB());

    // The instruction's depth counts in words.
    int64_t perWord = element.isF32() ? 1 : lhs.run;
    int64_t perRun = lhs.run / perWord;
    int64_t words = lhs.across * perRun;
    bool hasWideShapes = arch.number >= 80 && !element.isF64();
    int64_t deep = hasWideShapes && words % 2 == 0 ? 2 : 1;
    int64_t tall = hasWideShapes || element.isF16() ? 2 : 1;
    auto getWord = [&](const Values &all, int64_t tile, int64_t word) {
      return pack(ArrayRef(all).slice(tile * lhs.run + word % perRun * perWord,
                                      perWord));
    };

    Values sums = start;
    // An odd row of tiles is done twice over.
    auto getRow = [&](int64_t row) { return std::min(row, lhs.down - 1); };
    for (int64_t word = 0; word < words; word += deep) {
      for (int64_t row = 0; row < lhs.down; row += tall) {
        for (int64_t column : llvm::seq(rhs.across)) {
          Values a, b, c;
          SmallVector<int64_t> slots;
          for (int64_t k : llvm::seq(word, word + deep)) {
            for (int64_t i : llvm::seq(row, row + tall))
              a.push_back(
                  getWord(lhsElements, getRow(i) * lhs.across + k / perRun, k));
            b.push_back(
                getWord(rhsElements, k / perRun * rhs.across + column, k));
          }
          for (int64_t i : llvm::seq(2 * tall)) {
            slots.push_back(2 * (getRow(row + i / 2) * rhs.across + column) +
                            i % 2);
            c.push_back(sums[slots.back()]);
          }
          MmaShape shape = {tall * kTileLines, deep * perWord * kRunsPerLine,
                            element, rhsType.getElementType()};
          for (auto [slot, sum] :
               llvm::zip(slots, buildMma(*this, shape, a, b, c)))
            sums[slot] = sum;
        }
      }
    }
    return sums;
  }

private:
  Value pack(ArrayRef<Value> run) {
    if (run.size() == 1)
      return run.front();
    return make<vector::FromElementsOp>(
        VectorType::get(std::ssize(run), run.front().getType()), run);
  }
  Values split(Value run) {
    return make<vector::ToElementsOp>(run).getResults();
  }

  static int64_t getContiguousRun(const Place &place) {
    Tiling tiles(place.type);
    return tiles.isB == place.isTransposed ? tiles.run : 1;
  }

  /// Takes `wide` if each row starts at a multiple of `count` elements. LLVM
  /// can often tell.
  Values ifAligned(const Place &place, int64_t count,
                   function_ref<Values()> wide, function_ref<Values()> narrow,
                   bool hasResults = true) {
    if (count == 1 || place.lead % count != 0)
      return narrow();
    VectorType type = getFragmentType(place.type);
    Value misalignment = urem(make<LLVM::PtrToIntOp>(getI64Type(), place.base),
                              count * getByteSize(type.getElementType()));
    return ifElse(compare(Predicate::eq, misalignment, 0),
                  SmallVector<Type>(hasResults ? type.getNumElements() : 0,
                                    type.getElementType()),
                  wide, narrow);
  }

  Values loadTiles(const Place &place) {
    Tiling tiles(place.type);
    Type element = place.type.getElementType();
    Values all;
    for (int64_t first = 0, count = 0; first < tiles.down * tiles.across;
         first += count) {
      count = std::min<int64_t>(
          llvm::bit_floor<uint64_t>(tiles.down * tiles.across - first), 4);
      Value tile = add(urem(udiv(laneId(), kTileLines), count), first);
      Value row = mul(udiv(tile, tiles.across), kTileLines);
      Value column = mul(urem(tile, tiles.across), kTileLines);
      if (place.isTransposed)
        std::swap(row, column);
      Value offset =
          add(mul(add(row, urem(laneId(), kTileLines)), place.lead), column);
      for (Value word :
           buildTileLoad(*this, advance(place.base, element, offset), count,
                         tiles.isB != place.isTransposed))
        llvm::append_range(all, split(make<LLVM::BitcastOp>(
                                    VectorType::get(2, element), word)));
    }
    return all;
  }

  const Architecture &arch;
};

struct LowerNvidiaMatricesPass
    : heddle::impl::LowerNvidiaMatricesBase<LowerNvidiaMatricesPass> {
  using Base::Base;

  static bool canMultiply(gpu::SubgroupMmaComputeOp op,
                          const Architecture &target) {
    auto getElement = [](Value matrix) {
      return cast<MMAMatrixType>(matrix.getType()).getElementType();
    };
    Type lhs = getElement(op.getOpA());
    Type rhs = getElement(op.getOpB());
    Type sum = getElement(op.getOpC());
    if (lhs.isInteger(8))
      return rhs.isInteger(8) && sum.isInteger(32);
    if (lhs.isF16())
      return rhs == lhs && (sum.isF16() || sum.isF32());
    return target.number >= 80 && isa<FloatType>(lhs) && rhs == lhs &&
           sum == lhs;
  }

  LogicalResult verify(Operation *op, const Architecture &target) const {
    auto refuse = [&](Type type, StringRef what) {
      InFlightDiagnostic error = op->emitError()
                                 << target.name << " cannot " << what << type;
      error.attachNote()
          << "it multiplies MxK by KxN where M and N are multiples of 8: f16 "
             "into "
             "f16 or f32 with K a multiple of 8, as in 16x16x16, 32x8x16 and "
             "8x32x16; si8 and ui8 into i32 with K a multiple of 16; and from "
             "sm_80 on f32 with K a multiple of 8, as in 16x16x8, and f64 with "
             "K "
             "a multiple of 4, as in 8x8x4";
      return error;
    };
    for (Type type : op->getResultTypes())
      if (auto matrix = dyn_cast<MMAMatrixType>(type);
          matrix && !Tiling(matrix).fits)
        return refuse(type, "hold a ");
    if (auto product = dyn_cast<gpu::SubgroupMmaComputeOp>(op)) {
      auto lhs = cast<MMAMatrixType>(product.getOpA().getType());
      if (!canMultiply(product, target))
        return refuse(lhs, "do this product of a ");
      if (cautious && lhs.getElementType().isF32())
        return op->emitError("tensor cores would round these operands to tf32");
    }
    auto map = dyn_cast<gpu::SubgroupMmaElementwiseOp>(op);
    if (map && !map.getArgs().empty() &&
        Tiling(map.getType()) !=
            Tiling(cast<MMAMatrixType>(map.getArgs()[0].getType())))
      return op->emitError()
             << target.name << " lays out the operands and the result of this "
             << "op differently; go through memory";
    return success();
  }

  void runOnOperation() override {
    Architecture target(arch);
    if (findOp(getOperation(),
               [&](Operation *op) { return failed(verify(op, target)); }) ||
        failed(lowerMatrices(getOperation(), [&](Operation *op) {
          return std::make_unique<WarpMatrixBuilder>(op, target);
        })))
      signalPassFailure();
  }
};
} // namespace
