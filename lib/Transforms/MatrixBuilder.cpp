// Spreads each subgroup_mma matrix over the threads of its subgroup.

#include "heddle/Transforms/MatrixBuilder.h"

using namespace mlir;
using namespace heddle;

using gpu::MMAMatrixType;

Type heddle::getSignless(Type type) {
  return type.isInteger()
             ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth())
             : type;
}

VectorType MatrixBuilder::getFragmentType(MMAMatrixType type) {
  return VectorType::get(
      llvm::divideCeilSigned(computeProduct(type.getShape()), lanes),
      getSignless(type.getElementType()));
}

Value MatrixBuilder::fragment(Value matrix) {
  return bridge(matrix, getFragmentType(cast<MMAMatrixType>(matrix.getType())));
}

Values MatrixBuilder::elements(Value matrix) {
  return make<vector::ToElementsOp>(fragment(matrix)).getResults();
}

Value MatrixBuilder::matrix(Type type, ValueRange elements) {
  return bridge(make<vector::FromElementsOp>(
                    getFragmentType(cast<MMAMatrixType>(type)), elements),
                type);
}

Value MatrixBuilder::convert(Value element, Type type, bool isUnsigned) {
  return type.isInteger() ? castInteger(element, type, !isUnsigned)
                          : castFloat(element, type);
}

Values MatrixBuilder::addresses(const Place &place) {
  return llvm::map_to_vector(positions(place.type), [&](Position at) {
    if (place.isTransposed)
      std::swap(at.row, at.column);
    Value pointer = advance(place.base, place.type.getElementType(),
                            add(mul(at.row, place.lead), at.column));
    pointer.getDefiningOp()->setAttr(kMatrixAttr, getUnitAttr());
    return pointer;
  });
}

Values MatrixBuilder::loadElements(const Place &place) {
  return llvm::map_to_vector(addresses(place), [&](Value at) {
    return load(getSignless(place.type.getElementType()), at);
  });
}

void MatrixBuilder::storeElements(const Place &place, const Values &elements) {
  for (auto [element, at] : llvm::zip(elements, addresses(place)))
    store(element, at);
}

template <typename OpT>
static MatrixBuilder::Place getPlace(MatrixBuilder &b, OpT op, Value memref,
                                     Type type) {
  return {cast<MMAMatrixType>(type), b.address(memref, op.getIndices()),
          op.getLeadDimension().getSExtValue(),
          op.getTransposeAttr() != nullptr,
          isWorkgroupMemory(cast<MemRefType>(memref.getType()))};
}

// A load or store acts for the whole subgroup at once, so barriers surround it.

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaLoadMatrixOp op) {
  b.make<SubgroupBarrierOp>();
  Values loaded =
      b.loadElements(getPlace(b, op, op.getSrcMemref(), op.getType()));
  b.make<SubgroupBarrierOp>();
  return {b.matrix(op.getType(), loaded)};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaStoreMatrixOp op) {
  b.make<SubgroupBarrierOp>();
  b.storeElements(getPlace(b, op, op.getDstMemref(), op.getSrc().getType()),
                  b.elements(op.getSrc()));
  b.make<SubgroupBarrierOp>();
  return {};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaComputeOp op) {
  Type element = cast<MMAMatrixType>(op.getType()).getElementType();
  auto convert = [&](const Values &elements, Type type) {
    return llvm::map_to_vector(
        elements, [&](Value value) { return b.convert(value, type); });
  };
  Values sums =
      b.multiply(op, convert(b.elements(op.getOpC()),
                             element.isF16() ? b.getF32Type() : element));
  return {b.matrix(op.getType(), convert(sums, element))};
}

static Values lower(MatrixBuilder &b, gpu::SubgroupMmaConstantMatrixOp op) {
  VectorType type = b.getFragmentType(op.getType());
  Value element = b.bridge(op.getValue(), type.getElementType());
  return {b.matrix(op.getType(), Values(type.getNumElements(), element))};
}

Value heddle::getElementIndex(CodeBuilder &b, ValueRange indices) {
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

std::pair<StringRef, unsigned> heddle::getArithOp(gpu::MMAElementwiseOp kind) {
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
  VectorType type = b.getFragmentType(op.getType());
  Values operands = llvm::map_to_vector(
      op.getArgs(), [&](Value matrix) { return b.fragment(matrix); });
  if (op.getOpType() == gpu::MMAElementwiseOp::NEGATES)
    operands.insert(operands.begin(), b.zero(type));
  OperationState state(op.getLoc(), getArithOp(op.getOpType()).first, operands,
                       type);
  return {b.bridge(b.OpBuilder::create(state)->getResult(0), op.getType())};
}

LogicalResult heddle::verifyMatrixOperands(Operation *root) {
  for (auto op : collect<gpu::SubgroupMmaElementwiseOp>(root))
    if (unsigned expected = getArithOp(op.getOpType()).second;
        op.getArgs().size() != expected)
      return op.emitError()
             << "'" << stringifyEnum(op.getOpType()) << "' takes " << expected
             << " matrices, not " << op.getArgs().size();
  return success();
}

LogicalResult heddle::lowerMatrices(
    gpu::GPUModuleOp module,
    function_ref<std::unique_ptr<MatrixBuilder>(Operation *)> makeBuilder) {
  if (failed(verifyMatrixOperands(module)))
    return failure();
  for (Operation *op : collect<Operation *>(module))
    TypeSwitch<Operation *>(op)
        .Case<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp,
              gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaConstantMatrixOp,
              gpu::SubgroupMmaExtractThreadLocalOp,
              gpu::SubgroupMmaInsertThreadLocalOp,
              gpu::SubgroupMmaElementwiseOp>([&](auto typed) {
          replaceOp(typed, lower(*makeBuilder(typed), typed));
        });
  replaceTypes(module, [&](Type type) -> Type {
    auto matrix = dyn_cast<MMAMatrixType>(type);
    return matrix ? makeBuilder(module)->getFragmentType(matrix) : type;
  });
  return success();
}
