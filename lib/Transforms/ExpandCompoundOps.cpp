// Rewrites compound ops as the simple ones that every target knows.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"

namespace heddle {
#define GEN_PASS_DEF_EXPANDCOMPOUNDOPS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

template <typename From, typename To>
static void addRename(RewritePatternSet &patterns) {
  patterns.add(+[](From op, PatternRewriter &rewriter) {
    rewriter.replaceOpWithNewOp<To>(op, op->getResultTypes(),
                                    op->getOperands());
    return success();
  });
}

/// The engines then need rules for `arith` alone.
static void populateIndexToArithPatterns(RewritePatternSet &patterns) {
  addRename<index::AddOp, arith::AddIOp>(patterns);
  addRename<index::SubOp, arith::SubIOp>(patterns);
  addRename<index::MulOp, arith::MulIOp>(patterns);
  addRename<index::DivSOp, arith::DivSIOp>(patterns);
  addRename<index::DivUOp, arith::DivUIOp>(patterns);
  addRename<index::CeilDivSOp, arith::CeilDivSIOp>(patterns);
  addRename<index::CeilDivUOp, arith::CeilDivUIOp>(patterns);
  addRename<index::FloorDivSOp, arith::FloorDivSIOp>(patterns);
  addRename<index::RemSOp, arith::RemSIOp>(patterns);
  addRename<index::RemUOp, arith::RemUIOp>(patterns);
  addRename<index::MaxSOp, arith::MaxSIOp>(patterns);
  addRename<index::MaxUOp, arith::MaxUIOp>(patterns);
  addRename<index::MinSOp, arith::MinSIOp>(patterns);
  addRename<index::MinUOp, arith::MinUIOp>(patterns);
  addRename<index::ShlOp, arith::ShLIOp>(patterns);
  addRename<index::ShrSOp, arith::ShRSIOp>(patterns);
  addRename<index::ShrUOp, arith::ShRUIOp>(patterns);
  addRename<index::AndOp, arith::AndIOp>(patterns);
  addRename<index::OrOp, arith::OrIOp>(patterns);
  addRename<index::XOrOp, arith::XOrIOp>(patterns);
  addRename<index::CastSOp, arith::IndexCastOp>(patterns);
  addRename<index::CastUOp, arith::IndexCastUIOp>(patterns);
  patterns.add(+[](index::CmpOp op, PatternRewriter &rewriter) {
    // The two enums have the same names.
    auto predicate = arith::symbolizeCmpIPredicate(stringifyEnum(op.getPred()));
    if (!predicate)
      return failure();
    rewriter.replaceOpWithNewOp<arith::CmpIOp>(op, *predicate, op.getLhs(),
                                               op.getRhs());
    return success();
  });
}

static void expandIndexConstant(Operation *op) {
  Attribute value;
  if (isa<index::ConstantOp, index::BoolConstantOp>(op) &&
      matchPattern(op, m_Constant(&value)))
    replaceOp(op, CodeBuilder(op)
                      .make<arith::ConstantOp>(cast<TypedAttr>(value))
                      .getResult());
}

/// Calls `access` with whether each element of an amdgpu buffer op is in
/// bounds, and its address. The hardware checks against the whole buffer, and
/// adds `sgprOffset` afterwards.
template <typename OpT>
static void forEachBufferElement(
    CodeBuilder &b, OpT op, Type type,
    function_ref<void(int64_t, Value inBounds, Value pointer)> access) {
  auto toIndex = [&](Value value) {
    return b.castInteger(value, b.getIndexType());
  };
  auto metadata = b.make<memref::ExtractStridedMetadataOp>(op.getMemref());
  Value position = b.index(op.getIndexOffset().value_or(0));
  Value extent = b.index(metadata.getSizes().empty());
  for (auto [index, size, stride] :
       llvm::zip(op.getIndices(), metadata.getSizes(), metadata.getStrides())) {
    position = b.add(position, b.mul(toIndex(index), stride));
    extent = b.make<arith::MaxUIOp>(extent, b.mul(size, stride));
  }
  Type element = getElementTypeOrSelf(op.getMemref());
  Value base = b.address(op.getMemref());
  if (Value shift = op.getSgprOffset())
    base = b.advance(base, element, toIndex(shift));
  auto vector = dyn_cast<VectorType>(type);
  for (int64_t i : llvm::seq(vector ? vector.getNumElements() : 1)) {
    Value at = b.add(position, i);
    access(i,
           op.getBoundsCheck() ? b.compare(Predicate::ult, at, extent)
                               : b.boolean(true),
           b.advance(base, element, at));
  }
}

static void expand(amdgpu::RawBufferLoadOp op) {
  CodeBuilder b(op);
  Type element = getElementTypeOrSelf(op.getType());
  Values loaded;
  forEachBufferElement(
      b, op, op.getType(), [&](int64_t, Value inBounds, Value pointer) {
        loaded.append(b.ifElse(
            inBounds, element, [&] { return Values{b.load(element, pointer)}; },
            [&] { return Values{b.zero(element)}; }));
      });
  if (isa<VectorType>(op.getType()))
    loaded = {b.make<vector::FromElementsOp>(op.getType(), loaded)};
  replaceOp(op, loaded);
}

static void expand(amdgpu::RawBufferStoreOp op) {
  CodeBuilder b(op);
  Value value = op.getValue();
  forEachBufferElement(b, op, value.getType(),
                       [&](int64_t i, Value inBounds, Value pointer) {
                         b.ifThen(inBounds, [&] {
                           b.store(isa<VectorType>(value.getType())
                                       ? b.make<vector::ExtractOp>(value, i)
                                       : value,
                                   pointer);
                         });
                       });
  op.erase();
}

static void buildCopyLoops(CodeBuilder &b, memref::CopyOp op, Values indices) {
  Value source = op.getSource();
  auto dim = static_cast<int64_t>(indices.size());
  if (dim == op.getSource().getType().getRank()) {
    b.make<memref::StoreOp>(b.make<memref::LoadOp>(source, indices),
                            op.getTarget(), indices);
    return;
  }
  b.forEach(b.index(0), b.make<memref::DimOp>(source, dim), 1, [&](Value i) {
    indices.push_back(i);
    buildCopyLoops(b, op, indices);
  });
}

static void expand(memref::CopyOp op) {
  if (!op->getParentOfType<gpu::GPUModuleOp>() ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  CodeBuilder b(op);
  buildCopyLoops(b, op, {});
  op.erase();
}

namespace {
struct ExpandCompoundOpsPass
    : heddle::impl::ExpandCompoundOpsBase<ExpandCompoundOpsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<amdgpu::RawBufferLoadOp, amdgpu::RawBufferStoreOp,
                memref::CopyOp>([](auto typed) { expand(typed); });

    RewritePatternSet patterns(&getContext());
    populateIndexToArithPatterns(patterns);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    math::populateExpansionPatterns(patterns, {"clampf"});
    memref::populateExpandOpsPatterns(patterns);
    memref::populateExpandReallocPatterns(patterns);
    vector::populateVectorContractLoweringPatterns(
        patterns, vector::VectorContractLowering::OuterProduct);
    vector::populateVectorMultiReductionLoweringPatterns(
        patterns, vector::VectorMultiReductionLowering::InnerParallel);
    vector::populateVectorScanLoweringPatterns(patterns);
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
    GreedyRewriteConfig config;
    config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns), config);

    // Last, since folding an index op makes an index.constant.
    for (Operation *op : collect<Operation *>(getOperation()))
      expandIndexConstant(op);
  }
};
} // namespace
