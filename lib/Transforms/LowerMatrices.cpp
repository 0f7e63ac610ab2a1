// Lowers subgroup_mma ops for a target with no matrix instructions.

#include "heddle/Runtime/Abi.h"
#include "heddle/Transforms/MatrixBuilder.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMATRICES
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using gpu::MMAMatrixType;

namespace {
class PlainMatrixBuilder final : public MatrixBuilder {
public:
  using MatrixBuilder::MatrixBuilder;

  SmallVector<Position> positions(MMAMatrixType type) override {
    int64_t columns = type.getShape()[1];
    return llvm::map_to_vector(offsets(type), [&](Value offset) {
      return Position{udiv(offset, columns), urem(offset, columns)};
    });
  }

  Values multiply(gpu::SubgroupMmaComputeOp op, const Values &sums) override {
    auto resultType = cast<MMAMatrixType>(op.getType());
    Type type = sums.front().getType();
    int64_t depth = cast<MMAMatrixType>(op.getOpA().getType()).getShape()[1];
    int64_t columns = resultType.getShape()[1];

    Value lhs = publish(op.getOpA(), type);
    Value rhs = publish(op.getOpB(), type);
    make<SubgroupBarrierOp>();
    // All of a thread's sums advance together, so that they stay in registers
    // and share their loads.
    SmallVector<Position> places = positions(resultType);
    Values results = forLoop(
        index(0), index(depth), index(1), sums,
        [&](Value k, ValueRange carried) {
          Values next;
          for (auto [sum, at] : llvm::zip(carried, places)) {
            Value x =
                load(type, advance(lhs, type, add(mul(at.row, depth), k)));
            Value y =
                load(type, advance(rhs, type, add(mul(k, columns), at.column)));
            next.push_back(type.isInteger() ? add(mul(x, y), sum)
                                            : make<math::FmaOp>(x, y, sum));
          }
          return next;
        });
    make<SubgroupBarrierOp>();
    return results;
  }

private:
  /// In row-major order. Lanes past the end of a small matrix repeat its start.
  Values offsets(MMAMatrixType type) {
    int64_t count = computeProduct(type.getShape());
    Value lane = laneId(lanes);
    Values result;
    for (int64_t first = 0; first < count; first += lanes) {
      Value offset = add(lane, first);
      result.push_back(first + lanes > count ? urem(offset, count) : offset);
    }
    return result;
  }

  /// Stores a matrix, as `type`, where the whole subgroup can read it.
  Value publish(Value matrix, Type type) {
    auto matrixType = cast<MMAMatrixType>(matrix.getType());
    Value buffer = address(scratch(matrixType, type), {subgroupId(lanes)});
    for (auto [element, offset] :
         llvm::zip(elements(matrix), offsets(matrixType)))
      store(convert(element, type,
                    matrixType.getElementType().isUnsignedInteger()),
            advance(buffer, type, offset));
    return buffer;
  }

  /// A buffer with a row for each subgroup. Products of one shape share it.
  Value scratch(MMAMatrixType matrix, Type element) {
    FunctionOpInterface function = getFunction();
    MemRefType type = workgroupType(
        {llvm::divideCeilSigned(BlockSize::of(function).maxThreads(), lanes),
         computeProduct(matrix.getShape())},
        element);
    StringAttr operand = getStringAttr(matrix.getOperand());
    Block &entry = function.front();
    for (auto existing : entry.getOps<memref::AllocaOp>())
      if (existing.getType() == type &&
          existing->getAttr(kOperandAttr) == operand)
        return existing;
    auto buffer = CodeBuilder(getLoc(), &entry).make<memref::AllocaOp>(type);
    buffer->setAttr(kOperandAttr, operand);
    return buffer;
  }
};

struct LowerMatricesPass : heddle::impl::LowerMatricesBase<LowerMatricesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(lowerMatrices(getOperation(), [&](Operation *op) {
          return std::make_unique<PlainMatrixBuilder>(
              op, std::min<int64_t>(subgroupSize, abi::kSubgroupSize));
        })))
      signalPassFailure();
  }
};
} // namespace
