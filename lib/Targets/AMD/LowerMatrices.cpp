// Lowers subgroup_mma ops to MFMA or WMMA, in tiles of 16 by 16.

#include "heddle/Analysis/ShapeAnalysis.h"
#include "heddle/Targets/AMD/Passes.h"
#include "heddle/Transforms/MatrixBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERAMDMATRICES
#include "heddle/Targets/AMD/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using gpu::MMAMatrixType;

static constexpr int64_t kSide = 16;

namespace {
struct Instruction {
  StringRef name;
  int64_t depth;
};
} // namespace

/// The one whose factors are of `element`, if there is one.
static std::optional<Instruction> findInstruction(Type element,
                                                  const AmdArchitecture &arch) {
  if (!arch.isCdna())
    return element.isF16()
               ? std::optional(Instruction{"rocdl.wmma.f32.16x16x16.f16", 16})
           : element.isInteger(8)
               ? std::optional(Instruction{"rocdl.wmma.i32.16x16x16.iu8", 16})
               : std::nullopt;
  if (element.isF16())
    return Instruction{"rocdl.mfma.f32.16x16x16f16", 16};
  if (element.isF32())
    return Instruction{"rocdl.mfma.f32.16x16x4f32", 4};
  if (element.isF64())
    return Instruction{"rocdl.mfma.f64.16x16x4f64", 4};
  if (element.isSignedInteger(8))
    return arch.name == "gfx90a"
               ? Instruction{"rocdl.mfma.i32.16x16x16i8", 16}
               : Instruction{"rocdl.mfma.i32.16x16x32.i8", 32};
  return std::nullopt;
}

namespace {
/// A tile has 16 lines: the rows of an A, or else columns. Lane `l` holds
/// elements of line `l % 16`, from `l / 16 * perGroup` on and `spacing` apart.
struct Tiling {
  Tiling(MMAMatrixType type, const AmdArchitecture &arch)
      : isA(type.getOperand() == "AOp") {
    int64_t groups = arch.getWaveSize() / kSide;
    if (type.getOperand() == "COp") {
      count = kSide / groups;
      bool isInterleaved = !arch.isCdna() || type.getElementType().isF64();
      perGroup = isInterleaved ? 1 : count;
      spacing = isInterleaved ? groups : 1;
    } else if (std::optional<Instruction> instruction =
                   findInstruction(type.getElementType(), arch)) {
      length = instruction->depth;
      // For WMMA, both halves of a wave hold the same.
      count = arch.isCdna() ? length / groups : length;
      perGroup = arch.isCdna() ? count : 0;
    }
    int64_t lines = type.getShape()[isA ? 0 : 1],
            along = type.getShape()[isA ? 1 : 0];
    fits = count > 0 && lines % kSide == 0 && along % length == 0;
    abreast = lines / kSide;
    inRow = along / length;
  }

  bool operator==(const Tiling &) const = default;

  bool isA, fits;
  int64_t length = kSide, count = 0, perGroup = 0, spacing = 1;
  /// The tiles side by side, and one after another along the lines.
  int64_t abreast, inRow;
};

class WaveMatrixBuilder final : public MatrixBuilder {
public:
  WaveMatrixBuilder(Operation *op, const AmdArchitecture &arch)
      : MatrixBuilder(op, arch.getWaveSize()), arch(arch) {}

  VectorType getFragmentType(MMAMatrixType type) override {
    Tiling tiles(type, arch);
    return VectorType::get(tiles.abreast * tiles.inRow * tiles.count,
                           getSignless(type.getElementType()));
  }

  SmallVector<Position> positions(MMAMatrixType type) override {
    Tiling tiles(type, arch);
    Value lane = laneId(lanes);
    Value first = mul(udiv(lane, kSide), tiles.perGroup);
    SmallVector<Position> result;
    for (int64_t tile : llvm::seq(tiles.abreast * tiles.inRow)) {
      Value line = add(urem(lane, kSide), tile / tiles.inRow * kSide);
      for (int64_t i : llvm::seq(tiles.count)) {
        Value along =
            add(first, tile % tiles.inRow * tiles.length + i * tiles.spacing);
        result.push_back(tiles.isA ? Position{line, along}
                                   : Position{along, line});
      }
    }
    return result;
  }

  Values multiply(gpu::SubgroupMmaComputeOp op, const Values &start) override {
    auto lhsType = cast<MMAMatrixType>(op.getOpA().getType());
    auto rhsType = cast<MMAMatrixType>(op.getOpB().getType());
    Tiling lhs(lhsType, arch), rhs(rhsType, arch),
        sum(cast<MMAMatrixType>(op.getType()), arch);
    Values lhsElements = elements(op.getOpA()),
           rhsElements = elements(op.getOpB());
    Values results;
    for (int64_t tile : llvm::seq(sum.abreast * sum.inRow)) {
      Value sums = pack(start, sum, tile);
      for (int64_t k : llvm::seq(lhs.inRow))
        sums = buildProduct(
            pack(lhsElements, lhs, tile % sum.inRow * lhs.inRow + k),
            pack(rhsElements, rhs, tile / sum.inRow * rhs.inRow + k), sums,
            lhsType.getElementType(), rhsType.getElementType());
      llvm::append_range(results,
                         make<vector::ToElementsOp>(sums).getResults());
    }
    return results;
  }

private:
  /// The instructions take bytes as words.
  Value pack(ArrayRef<Value> all, const Tiling &tiles, int64_t tile) {
    if (tiles.count == 1)
      return all[tile];
    Type element = all.front().getType();
    Value vector = make<vector::FromElementsOp>(
        VectorType::get(tiles.count, element),
        all.slice(tile * tiles.count, tiles.count));
    if (!element.isInteger(8))
      return vector;
    return make<LLVM::BitcastOp>(arch.isCdna()
                                     ? Type(getIntegerType(8 * tiles.count))
                                     : VectorType::get(4, getI32Type()),
                                 vector);
  }

  Value buildProduct(Value lhs, Value rhs, Value sums, Type lhsElement,
                     Type rhsElement) {
    if (!arch.isCdna() && lhsElement.isInteger())
      return make<ROCDL::wmma_i32_16x16x16_iu8>(
          sums.getType(), !lhsElement.isUnsignedInteger(), lhs,
          !rhsElement.isUnsignedInteger(), rhs, sums);
    Values operands = {lhs, rhs, sums};
    // No lanes are broadcast or swapped.
    if (arch.isCdna())
      operands.append(3, make<LLVM::ConstantOp>(getI32Type(), 0));
    return makeNamed(
        findInstruction(lhsElement, arch).value_or(Instruction{}).name,
        operands, sums.getType());
  }

  const AmdArchitecture &arch;
};
} // namespace

static bool isMatrix(Type type) { return isa<MMAMatrixType>(type); }

static bool hasMatrix(Operation *op) {
  return llvm::any_of(op->getResultTypes(), isMatrix) ||
         llvm::any_of(op->getOperandTypes(), isMatrix);
}

static bool hasInstructions(Operation *op, const AmdArchitecture &arch) {
  auto getType = [](Value matrix) {
    return cast<MMAMatrixType>(matrix.getType());
  };
  for (Value result : op->getResults())
    if (isMatrix(result.getType()) && !Tiling(getType(result), arch).fits)
      return false;
  if (auto map = dyn_cast<gpu::SubgroupMmaElementwiseOp>(op);
      map && !map.getArgs().empty())
    return Tiling(map.getType(), arch) ==
           Tiling(getType(map.getArgs()[0]), arch);
  auto product = dyn_cast<gpu::SubgroupMmaComputeOp>(op);
  if (!product)
    return true;
  Type lhs = getType(product.getOpA()).getElementType(),
       rhs = getType(product.getOpB()).getElementType();
  Type sum = getType(product).getElementType();
  if (lhs.isInteger(8))
    return rhs.isInteger(8) && sum.isInteger(32);
  return lhs == rhs && (sum == lhs || (lhs.isF16() && sum.isF32()));
}

/// Whether each matrix op is one op of a whole wave.
static bool usesWholeWaves(FunctionOpInterface function, int64_t waveSize) {
  auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
  if (!kernel || !BlockSize::of(kernel).isMultipleOf(waveSize))
    return false;
  if (waveSize == abi::kSubgroupSize)
    return true;
  ShapeAnalysis shapes(kernel, ShapeAnalysis::Scope::Subgroup, waveSize);
  return !findOp(kernel, [&](Operation *op) {
    bool isPerThread = isa<gpu::SubgroupMmaInsertThreadLocalOp,
                           gpu::SubgroupMmaExtractThreadLocalOp, scf::YieldOp,
                           scf::ConditionOp>(op) ||
                       op->getNumRegions() > 0;
    return hasMatrix(op) &&
           (!shapes.isReachedByAll(op) ||
            (!isPerThread &&
             llvm::any_of(op->getOperands(), [&](Value operand) {
               return !isMatrix(operand.getType()) &&
                      !shapes[operand].isSurelyUniform();
             })));
  });
}

namespace {
struct LowerAmdMatricesPass
    : heddle::impl::LowerAmdMatricesBase<LowerAmdMatricesPass> {
  using Base::Base;

  void runOnOperation() override {
    AmdArchitecture target{arch};
    gpu::GPUModuleOp module = getOperation();
    Operation *unfit = findOp(module, [&](Operation *op) {
      auto function = dyn_cast<FunctionOpInterface>(op);
      return function ? findOp(op, hasMatrix) &&
                            !usesWholeWaves(function, target.getWaveSize())
                      : !hasInstructions(op, target);
    });
    if (unfit)
      return remarkSlow(unfit->getLoc(),
                        arch + " has no matrix instruction for this shape, or "
                               "for part of a wave");
    if (failed(lowerMatrices(module, [&](Operation *op) {
          return std::make_unique<WaveMatrixBuilder>(op, target);
        })))
      signalPassFailure();
  }
};
} // namespace
