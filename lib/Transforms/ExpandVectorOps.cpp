// Expands compound vector ops, and those that upstream lowers wrongly or not at
// all.

#include "Expansions.h"
#include "heddle/Support/Elements.h"

#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"

using namespace mlir;
using namespace heddle;

/// Upstream takes mixed precision only in a plain matrix product.
static LogicalResult promoteOperands(vector::ContractionOp op,
                                     PatternRewriter &rewriter) {
  Type wide = getElementTypeOrSelf(op.getAccType());
  if (op.getLhsType().getElementType() == wide &&
      op.getRhsType().getElementType() == wide)
    return failure();
  // Nothing else may stand in a vector.mask.
  CodeBuilder b(op.isMasked() ? op->getParentOp() : op.getOperation());
  rewriter.modifyOpInPlace(op, [&] {
    for (OpOperand *operand : {&op.getLhsMutable(), &op.getRhsMutable()}) {
      Value value = operand->get();
      Type type = cast<VectorType>(value.getType()).clone(wide);
      bool isFloat = isa<FloatType>(getElementTypeOrSelf(value));
      operand->set(isFloat                ? b.castFloat(value, type)
                   : isa<FloatType>(wide) ? b.make<arith::SIToFPOp>(type, value)
                                          : b.castInteger(value, type));
    }
  });
  return success();
}

void heddle::populateVectorExpansions(RewritePatternSet &patterns) {
  patterns.add(promoteOperands, /*benefit=*/10);
  vector::MaskOp::getCanonicalizationPatterns(patterns, patterns.getContext());
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::OuterProduct);
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerParallel);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
}

static Value getIdentity(CodeBuilder &b, vector::CombiningKind kind,
                         Type type) {
  using enum vector::CombiningKind;
  if (isa<FloatType>(type))
    return b.real(type, kind == ADD        ? 0
                        : kind == MUL      ? 1
                        : kind == MINIMUMF ? INFINITY
                        : kind == MAXIMUMF ? -INFINITY
                                           : NAN);
  if (kind != MINSI && kind != MAXSI)
    return b.integer(type, kind == AND || kind == MINUI ? -1 : kind == MUL);
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  return b.make<arith::ConstantOp>(
      b.getIntegerAttr(type, kind == MINSI ? APInt::getSignedMaxValue(width)
                                           : APInt::getSignedMinValue(width)));
}

/// Upstream's identity for a masked `maximumf` is nearly zero, not -inf.
static void expand(vector::MaskOp op) {
  auto reduction = dyn_cast_if_present<vector::ReductionOp>(op.getMaskableOp());
  if (!reduction)
    return;
  CodeBuilder b(op);
  Value idle = b.make<vector::BroadcastOp>(
      reduction.getSourceVectorType(),
      getIdentity(b, reduction.getKind(), reduction.getType()));
  reduction.getVectorMutable().set(
      b.select(op.getMask(), reduction.getVector(), idle));
  reduction->moveBefore(op);
  replaceOp(op, reduction.getResult());
}

/// In a kernel it is a gpu.printf, so that lines come out whole and in order.
static void expand(vector::PrintOp op) {
  if (!op->getParentOfType<gpu::GPUModuleOp>())
    return;
  CodeBuilder b(op);
  std::string format = llvm::join(
      llvm::split(
          op.getStringLiteral().value_or(b.getStringAttr("")).getValue(), '%'),
      "%%");
  Values arguments;
  if (Value source = op.getSource()) {
    Type type = getElementTypeOrSelf(source);
    format = isa<FloatType>(type)                         ? "%g"
             : type.isIndex() || type.isUnsignedInteger() ? "%llu"
                                                          : "%lld";
    arguments = {source};
    if (auto vector = dyn_cast<VectorType>(source.getType())) {
      arguments = extractElements(b, source);
      auto shape = llvm::to_vector(vector.getShape());
      if (shape.empty())
        shape = {1};
      for (int64_t size : llvm::reverse(shape))
        format = "( " + llvm::join(SmallVector<StringRef>(size, format), ", ") +
                 " )";
    }
  }
  if (!op.getStringLiteral())
    format += StringSwitch<StringRef>(stringifyEnum(op.getPunctuation()))
                  .Case("newline", "\n")
                  .Case("comma", ", ")
                  .Case("open", "( ")
                  .Case("close", " )")
                  .Default("");
  b.make<gpu::PrintfOp>(format, arguments);
  op.erase();
}

/// Upstream can unroll a transfer of several dimensions, but not these two.
static void expand(vector::LoadOp op) {
  if (int64_t rank = op.getVectorType().getRank(); rank > 1)
    replaceOp(op,
              {CodeBuilder(op).make<vector::TransferReadOp>(
                  op.getVectorType(), op.getBase(), op.getIndices(),
                  /*padding=*/std::nullopt, SmallVector<bool>(rank, true))});
}

static void expand(vector::StoreOp op) {
  if (int64_t rank = op.getVectorType().getRank(); rank > 1) {
    CodeBuilder(op).make<vector::TransferWriteOp>(
        op.getValueToStore(), op.getBase(), op.getIndices(),
        SmallVector<bool>(rank, true));
    op.erase();
  }
}

static bool hasRows(Type type) {
  return isa<VectorType>(type) && cast<VectorType>(type).getRank() > 1;
}

/// Upstream lowers many of these ops only on vectors of one dimension.
static bool needsFlattening(Operation *op) {
  return (isa<math::MathDialect>(op->getDialect()) ||
          isa<arith::AddUIExtendedOp, arith::MulSIExtendedOp,
              arith::MulUIExtendedOp>(op)) &&
         llvm::all_of(op->getOperandTypes(), hasRows);
}

static void flatten(Operation *op) {
  auto getFlatType = [](Value value) {
    auto type = cast<VectorType>(value.getType());
    return VectorType::get(type.getNumElements(), type.getElementType());
  };
  CodeBuilder b(op);
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand,
                b.make<vector::ShapeCastOp>(getFlatType(operand), operand));
  Values results;
  for (Value result : b.clone(*op, mapping)->getResults()) {
    Type type = result.getType();
    result.setType(getFlatType(result));
    results.push_back(b.make<vector::ShapeCastOp>(type, result));
  }
  replaceOp(op, results);
}

/// Upstream would read the bytes of a memref<8xi1> as bits.
static bool hasAwkwardElements(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && (isa<VectorType>(memref.getElementType()) ||
                    isPaddedInMemory(memref.getElementType()));
}

/// Whether `op` is in a form that upstream's lowerings do not take.
static bool needsScalarCode(Operation *op) {
  if (isa<vector::VectorDialect>(op->getDialect()) &&
      llvm::any_of(op->getOperandTypes(), hasAwkwardElements))
    return true;
  auto hasDynamicRow = [](auto access, VectorType type) {
    return ShapedType::isDynamicShape(access.getStaticPosition().take_front(
        std::max<int64_t>(type.getRank() - 1, 0)));
  };
  auto isStrided = [](Value base) {
    return !cast<MemRefType>(base.getType()).isLastDimUnitStride();
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](vector::ExtractOp o) {
        return hasDynamicRow(o, o.getSourceVectorType());
      })
      .Case([&](vector::InsertOp o) {
        return hasDynamicRow(o, o.getDestVectorType());
      })
      .Case([&](vector::GatherOp o) { return isStrided(o.getBase()); })
      .Case([&](vector::ScatterOp o) {
        return isStrided(o.getBase()) || hasRows(o.getVectorType());
      })
      .Case([](VectorTransferOpInterface o) {
        return o.getMask() && !o.getPermutationMap().isMinorIdentity();
      })
      .Case([](vector::ContractionOp o) { return !o.isMasked(); })
      .Default(false);
}

void heddle::expandVectorOp(Operation *op) {
  if (needsFlattening(op))
    return flatten(op);
  if (needsScalarCode(op))
    return expandByElement(op);
  TypeSwitch<Operation *>(op)
      .Case<vector::MaskOp, vector::PrintOp, vector::LoadOp, vector::StoreOp>(
          [](auto typed) { expand(typed); });
}
