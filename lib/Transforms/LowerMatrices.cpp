// Spreads each subgroup_mma matrix over the threads of its subgroup.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMATRICES
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using gpu::MMAMatrixType;

static Type getSignless(Type type) {
  return type.isInteger()
             ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth())
             : type;
}

static int64_t getNumElements(MMAMatrixType type) {
  return type.getShape()[0] * type.getShape()[1];
}

/// What one thread holds.
static VectorType getFragmentType(MMAMatrixType type) {
  return VectorType::get(
      llvm::divideCeilSigned(getNumElements(type), abi::kSubgroupSize),
      getSignless(type.getElementType()));
}

namespace {
struct Position {
  Value linear, row, column;
};

class MatrixBuilder : public CodeBuilder {
public:
  using CodeBuilder::CodeBuilder;

  Value fragment(Value matrix) {
    return bridge(matrix,
                  getFragmentType(cast<MMAMatrixType>(matrix.getType())));
  }
  Values elements(Value matrix) {
    return make<vector::ToElementsOp>(fragment(matrix)).getResults();
  }
  Value matrix(Type type, ValueRange elements) {
    return bridge(make<vector::FromElementsOp>(
                      getFragmentType(cast<MMAMatrixType>(type)), elements),
                  type);
  }

  /// Where this thread's elements lie in the matrix. Lanes past the end of a
  /// small matrix repeat its start.
  SmallVector<Position> positions(Type matrixType) {
    auto type = cast<MMAMatrixType>(matrixType);
    Value lane = laneId();
    SmallVector<Position> result;
    for (int64_t i : llvm::seq(getFragmentType(type).getNumElements())) {
      Value linear = add(lane, i * abi::kSubgroupSize);
      if ((i + 1) * abi::kSubgroupSize > getNumElements(type))
        linear = urem(linear, getNumElements(type));
      result.push_back({linear, udiv(linear, type.getShape()[1]),
                        urem(linear, type.getShape()[1])});
    }
    return result;
  }

  /// The addresses of this thread's elements, for a load or a store.
  template <typename OpT>
  Values addresses(OpT op, Value memref, Type matrixType) {
    Value base = address(memref, op.getIndices());
    Type element = cast<MMAMatrixType>(matrixType).getElementType();
    int64_t lead = op.getLeadDimension().getSExtValue();
    return llvm::map_to_vector(positions(matrixType), [&](Position at) {
      if (op.getTranspose())
        std::swap(at.row, at.column);
      Value pointer = advance(base, element, add(mul(at.row, lead), at.column));
      pointer.getDefiningOp()->setAttr(kMatrixAttr, getUnitAttr());
      return pointer;
    });
  }

  Value widen(Value element, Type type, bool isUnsigned) {
    return type.isInteger() ? castInteger(element, type, !isUnsigned)
                            : castFloat(element, type);
  }

  /// Stores a matrix, as `type`, where the whole subgroup can read it.
  Value publish(Value matrix, Type type) {
    auto matrixType = cast<MMAMatrixType>(matrix.getType());
    Value buffer = address(scratch(matrixType, type), {subgroupId()});
    for (auto [element, at] :
         llvm::zip(elements(matrix), positions(matrixType)))
      store(
          widen(element, type, matrixType.getElementType().isUnsignedInteger()),
          advance(buffer, type, at.linear));
    return buffer;
  }

private:
  /// A buffer with a row for each subgroup. Products of one shape share it.
  Value scratch(MMAMatrixType matrix, Type element) {
    FunctionOpInterface function = getFunction();
    MemRefType type = workgroupType(
        {llvm::divideCeilSigned(BlockSize::of(function).maxThreads(),
                                abi::kSubgroupSize),
         getNumElements(matrix)},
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
} // namespace

// A load or store acts for the whole subgroup at once, so barriers surround it.

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaLoadMatrixOp op) {
  Type element =
      getSignless(cast<MMAMatrixType>(op.getType()).getElementType());
  b.make<SubgroupBarrierOp>();
  Values loaded =
      llvm::map_to_vector(b.addresses(op, op.getSrcMemref(), op.getType()),
                          [&](Value at) { return b.load(element, at); });
  b.make<SubgroupBarrierOp>();
  return {b.matrix(op.getType(), loaded)};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaStoreMatrixOp op) {
  b.make<SubgroupBarrierOp>();
  for (auto [element, at] :
       llvm::zip(b.elements(op.getSrc()),
                 b.addresses(op, op.getDstMemref(), op.getSrc().getType())))
    b.store(element, at);
  b.make<SubgroupBarrierOp>();
  return {};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaComputeOp op) {
  auto resultType = cast<MMAMatrixType>(op.getType());
  Type element = resultType.getElementType();
  Type sumType = element.isF16() ? b.getF32Type() : element;
  int64_t depth = cast<MMAMatrixType>(op.getOpA().getType()).getShape()[1];
  int64_t columns = resultType.getShape()[1];

  Value lhs = b.publish(op.getOpA(), sumType);
  Value rhs = b.publish(op.getOpB(), sumType);
  b.make<SubgroupBarrierOp>();
  // All of a thread's sums advance together, so that they stay in registers and
  // share their loads.
  SmallVector<Position> positions = b.positions(resultType);
  auto convert = [&](ValueRange elements, Type type) {
    return llvm::map_to_vector(
        elements, [&](Value value) { return b.widen(value, type, false); });
  };
  Values sums = b.forLoop(
      b.index(0), b.index(depth), b.index(1),
      convert(b.elements(op.getOpC()), sumType),
      [&](Value k, ValueRange carried) {
        Values next;
        for (auto [sum, at] : llvm::zip(carried, positions)) {
          Value x = b.load(
              sumType, b.advance(lhs, sumType, b.add(b.mul(at.row, depth), k)));
          Value y =
              b.load(sumType, b.advance(rhs, sumType,
                                        b.add(b.mul(k, columns), at.column)));
          next.push_back(sumType.isInteger() ? b.add(b.mul(x, y), sum)
                                             : b.make<math::FmaOp>(x, y, sum));
        }
        return next;
      });
  b.make<SubgroupBarrierOp>();
  return {b.matrix(resultType, convert(sums, element))};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaConstantMatrixOp op) {
  VectorType type = getFragmentType(op.getType());
  Value element = b.bridge(op.getValue(), type.getElementType());
  return {b.matrix(op.getType(), Values(type.getNumElements(), element))};
}

/// The op does not say what several indices mean; they are added up.
static Value getElementIndex(MatrixBuilder &b, ValueRange indices) {
  Value index = b.index(0);
  for (Value part : indices)
    index = b.add(index, part);
  return index;
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaExtractThreadLocalOp op) {
  Value element = b.make<vector::ExtractOp>(
      b.fragment(op.getMatrix()),
      OpFoldResult(getElementIndex(b, op.getIndices())));
  return {b.bridge(element, op.getType())};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaInsertThreadLocalOp op) {
  Value element = b.bridge(op.getValue(), getSignless(op.getValue().getType()));
  Value fragment = b.make<vector::InsertOp>(
      element, b.fragment(op.getMatrix()),
      OpFoldResult(getElementIndex(b, op.getIndices())));
  return {b.bridge(fragment, op.getType())};
}

/// The arith op that does an elementwise op's work, and its operand count.
static std::pair<StringRef, unsigned> describe(gpu::MMAElementwiseOp kind) {
  using enum gpu::MMAElementwiseOp;
  switch (kind) {
  case ADDF:
    return {arith::AddFOp::getOperationName(), 2};
  case SUBF:
    return {arith::SubFOp::getOperationName(), 2};
  case MULF:
    return {arith::MulFOp::getOperationName(), 2};
  case DIVF:
    return {arith::DivFOp::getOperationName(), 2};
  case MAXF:
    return {arith::MaximumFOp::getOperationName(), 2};
  case MINF:
    return {arith::MinimumFOp::getOperationName(), 2};
  case ADDI:
    return {arith::AddIOp::getOperationName(), 2};
  case SUBI:
    return {arith::SubIOp::getOperationName(), 2};
  case MULI:
    return {arith::MulIOp::getOperationName(), 2};
  case DIVS:
    return {arith::DivSIOp::getOperationName(), 2};
  case DIVU:
    return {arith::DivUIOp::getOperationName(), 2};
  case NEGATEF:
    return {arith::NegFOp::getOperationName(), 1};
  case NEGATES:
    return {arith::SubIOp::getOperationName(), 1};
  case EXTF:
    return {arith::ExtFOp::getOperationName(), 1};
  }
  llvm_unreachable("unknown elementwise op");
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaElementwiseOp op) {
  VectorType type = getFragmentType(op.getType());
  Values operands = llvm::map_to_vector(
      op.getArgs(), [&](Value matrix) { return b.fragment(matrix); });
  if (op.getOpType() == gpu::MMAElementwiseOp::NEGATES)
    operands.insert(operands.begin(), b.zero(type));
  OperationState state(op.getLoc(), describe(op.getOpType()).first, operands,
                       type);
  return {b.bridge(b.OpBuilder::create(state)->getResult(0), op.getType())};
}

/// Upstream does not check the number of operands.
static LogicalResult verifyOperands(gpu::SubgroupMmaElementwiseOp op) {
  unsigned expected = describe(op.getOpType()).second;
  if (op.getArgs().size() == expected)
    return success();
  return op.emitError() << "'" << stringifyEnum(op.getOpType()) << "' takes "
                        << expected << " matrices, not " << op.getArgs().size();
}

namespace {
struct LowerMatricesPass : heddle::impl::LowerMatricesBase<LowerMatricesPass> {
  void runOnOperation() override {
    for (auto op : collect<gpu::SubgroupMmaElementwiseOp>(getOperation()))
      if (failed(verifyOperands(op)))
        return signalPassFailure();
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp,
                gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaConstantMatrixOp,
                gpu::SubgroupMmaExtractThreadLocalOp,
                gpu::SubgroupMmaInsertThreadLocalOp,
                gpu::SubgroupMmaElementwiseOp>([](auto typed) {
            MatrixBuilder b(typed);
            replaceOp(typed, lower(b, typed));
          });
    replaceTypes(getOperation(), [](Type type) -> Type {
      auto matrix = dyn_cast<MMAMatrixType>(type);
      return matrix ? getFragmentType(matrix) : type;
    });
  }
};
} // namespace
