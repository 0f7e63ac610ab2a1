// Rewrites the index arithmetic of one kernel in 32 bits.
//
// Sums and products need no proof: their low bits are right whatever the high
// ones were. So an access needs none either, once its buffer is known to fit.

#include "IndexNarrower.h"
#include "heddle/Support/CodeBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace heddle;

bool heddle::hasNarrowSpan(MemRefType type) {
  std::optional<int64_t> bytes = getStaticBytes(type);
  return bytes && *bytes <= INT32_MAX * getByteSize(type.getElementType());
}

namespace {
class Narrower {
public:
  Narrower(gpu::GPUFuncOp kernel, Narrowing narrowing)
      : kernel(kernel), narrowing(narrowing) {}

  void run(const IndexRanges &ranges) {
    // All is decided first, since the ranges do not know the new values.
    SmallVector<Step> steps;
    kernel.walk<WalkOrder::PreOrder>(
        [&](Operation *op) { steps.push_back(plan(op, ranges)); });
    for (Step step : steps) {
      TypeSwitch<Operation *>(step.op)
          .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
                memref::GenericAtomicRMWOp>(
              [&](auto access) { narrowAccess(access); })
          .Case<arith::IndexCastOp, arith::IndexCastUIOp>(
              [&](auto cast) { narrowCast(cast); })
          .Default([&](Operation *) {
            if (step.hasTwin)
              narrow(step);
          });
    }
  }

private:
  struct Step {
    Operation *op;
    /// A 32-bit op can give the low bits of the result.
    bool hasTwin = false;
    /// Those bits are all of it.
    bool fits = false;
    /// The twin cannot overflow.
    bool isExact = false;
  };

  Step plan(Operation *op, const IndexRanges &ranges) const {
    bool isProved =
        isModular(op) || (needsWholeIndices(op) && ranges.canNarrow(op));
    if (!isProved && !(narrowing.isForced && needsWholeIndices(op)))
      return {op};
    auto fits = [&](Value value) { return ranges.fits32Bits(value); };
    bool mayGrow = isModular(op) || isa<arith::ShLIOp>(op);
    bool resultFits = !mayGrow || fits(op->getResult(0));
    return {op, true, resultFits || narrowing.isForced,
            mayGrow && resultFits && llvm::all_of(op->getOperands(), fits)};
  }

  /// The low 32 bits of an index.
  Value getLow(Value value) {
    Value &low = lows[value];
    if (low)
      return low;
    CodeBuilder b(value.getLoc(), value.getParentBlock());
    b.setInsertionPointAfterValue(value);
    Operation *op = value.getDefiningOp();
    if (isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(op))
      return low = b.castInteger(op->getOperand(0), b.getI32Type(),
                                 isa<arith::IndexCastOp>(op));
    return low = b.castInteger(value, b.getI32Type());
  }

  void narrow(scf::ForOp loop) {
    for (OpOperand &bound : loop->getOpOperands().take_front(3))
      bound.set(getLow(bound.get()));
    CodeBuilder b(loop.getLoc(), loop.getBody());
    Value counter = loop.getInductionVar();
    counter.setType(b.getI32Type());
    auto wide = b.make<arith::IndexCastOp>(b.getIndexType(), counter);
    counter.replaceAllUsesExcept(wide, wide);
  }

  void narrow(Step step) {
    Operation *op = step.op;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return narrow(loop);
    CodeBuilder b(op);
    Operation *twin = b.clone(*op);
    for (OpOperand &operand : twin->getOpOperands())
      if (operand.get().getType().isIndex())
        operand.set(getLow(operand.get()));
    if (auto flagged =
            dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(twin))
      twin->setAttr(flagged.getIntegerOverflowAttrName(),
                    b.getAttr<arith::IntegerOverflowFlagsAttr>(
                        step.isExact ? arith::IntegerOverflowFlags::nsw
                                     : arith::IntegerOverflowFlags::none));
    Value result = twin->getResult(0);
    if (result.getType().isIndex()) {
      result.setType(b.getI32Type());
      lows[op->getResult(0)] = result;
      if (!step.fits)
        return;
      result = b.castInteger(result, b.getIndexType());
    }
    op->getResult(0).replaceAllUsesWith(result);
  }

  void narrowCast(Operation *cast) {
    auto type = dyn_cast<IntegerType>(cast->getResult(0).getType());
    if (type && (type.getWidth() <= 32 || narrowing.isForced))
      cast->getResult(0).replaceAllUsesWith(CodeBuilder(cast).castInteger(
          getLow(cast->getOperand(0)), type, isa<arith::IndexCastOp>(cast)));
  }

  /// A view that stays within its source spans no more than that does.
  bool fits(Value memref) {
    auto type = dyn_cast<MemRefType>(memref.getType());
    if (!type)
      return false;
    if (hasNarrowSpan(type) || isWorkgroupMemory(type))
      return true;
    Operation *op = memref.getDefiningOp();
    if (!op)
      return memref.getParentBlock() == &kernel.front() &&
             kernel->hasAttr(kNarrowAttr);
    return isa<memref::SubViewOp, memref::CastOp, memref::CollapseShapeOp,
               memref::ExpandShapeOp, memref::TransposeOp,
               memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(op) &&
           fits(op->getOperand(0));
  }

  /// Makes it an access to a flat view, at an offset of 32 bits.
  template <typename OpT>
  void narrowAccess(OpT op) {
    TypedValue<MemRefType> memref = op.getMemref();
    if (!narrowing.linearizes || op.getIndices().empty() || !fits(memref))
      return;
    CodeBuilder b(op);
    auto metadata = b.make<memref::ExtractStridedMetadataOp>(memref);
    constexpr auto kExact = arith::IntegerOverflowFlags::nsw;
    Value offset = b.i32(0);
    for (auto [position, stride] :
         llvm::zip(op.getIndices(), metadata.getConstifiedMixedStrides())) {
      Value step =
          b.castInteger(getValueOrCreateConstantIndexOp(b, b.getLoc(), stride),
                        b.getI32Type());
      offset = b.createOrFold<arith::AddIOp>(
          offset, b.createOrFold<arith::MulIOp>(getLow(position), step, kExact),
          kExact);
    }
    MemRefType type = memref.getType();
    if (type.getRank() > 1 || !type.isLastDimUnitStride()) {
      OpFoldResult one = b.getIndexAttr(1);
      op.getMemrefMutable().assign(b.make<memref::ReinterpretCastOp>(
          metadata.getBaseBuffer(), metadata.getConstifiedMixedOffset(),
          OpFoldResult(b.getIndexAttr(INT32_MAX)), one));
    }
    op.getIndicesMutable().assign(b.castInteger(offset, b.getIndexType()));
  }

  gpu::GPUFuncOp kernel;
  Narrowing narrowing;
  DenseMap<Value, Value> lows;
};
} // namespace

void heddle::narrowIndices(gpu::GPUFuncOp kernel, const InputBounds &bounds,
                           Narrowing narrowing) {
  Narrower(kernel, narrowing).run(IndexRanges(kernel, bounds));
  // Drops the wide ops that have lost their uses.
  (void)applyPatternsGreedily(kernel, FrozenRewritePatternSet());
}
