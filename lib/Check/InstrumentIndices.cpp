// Reports each index that does not fit 32 bits.

#include "Sites.h"
#include "heddle/Check/Passes.h"
#include "heddle/Support/Elements.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"

namespace heddle {
#define GEN_PASS_DEF_INSTRUMENTINDICES
#include "heddle/Check/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isIndex(Value value) {
  return getElementTypeOrSelf(value).isIndex();
}

/// Whether the user would take a 32-bit index from 2^31 on for a negative one.
static bool isSignedUse(Operation *user) {
  if (auto compare = dyn_cast<arith::CmpIOp>(user))
    return stringifyEnum(compare.getPredicate()).starts_with('s');
  if (auto compare = dyn_cast<index::CmpOp>(user))
    return stringifyEnum(compare.getPred()).starts_with('s');
  if (auto loop = dyn_cast<scf::ForOp>(user))
    return !loop.getUnsignedCmp();
  if (isa<arith::IndexCastOp, index::CastSOp>(user)) {
    Type type = getElementTypeOrSelf(user->getResult(0));
    return type.isInteger() && type.getIntOrFloatBitWidth() > 32;
  }
  return isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
             arith::FloorDivSIOp, arith::ShRSIOp, arith::MinSIOp,
             arith::MaxSIOp, index::DivSOp, index::RemSOp, index::CeilDivSOp,
             index::FloorDivSOp, index::ShrSOp, index::MinSOp, index::MaxSOp>(
             user) ||
         isa<affine::AffineDialect, memref::MemRefDialect>(user->getDialect());
}

static Values getElements(CodeBuilder &b, Value value) {
  return isa<VectorType>(value.getType()) ? extractElements(b, value)
                                          : Values{value};
}

static Value fits(CodeBuilder &b, Value element, bool isSigned) {
  constexpr int64_t kHalf = int64_t{1} << 31;
  return b.compare(Predicate::ult, b.add(element, kHalf),
                   isSigned ? 2 * kHalf : 3 * kHalf);
}

namespace {
struct InstrumentIndicesPass
    : heddle::impl::InstrumentIndicesBase<InstrumentIndicesPass> {
  void instrument(Operation *op, SiteTable &sites) {
    EventBuilder b(op, sites);
    b.setInsertionPointAfter(op);
    // An operand that is too large has had its own report.
    Value isFirst = b.boolean(true);
    for (Value operand : llvm::make_filter_range(op->getOperands(), isIndex))
      for (Value element : getElements(b, operand))
        isFirst =
            b.both(isFirst, fits(b, element, signedValues.contains(operand)));
    for (Value result : llvm::make_filter_range(op->getResults(), isIndex))
      for (Value element : getElements(b, result))
        b.ifThen(
            b.both(isFirst,
                   b.negate(fits(b, element, signedValues.contains(result)))),
            [&] {
              b.call("heddleCheckIndexOverflow",
                     {b.site(steps.contains(op) ? "this affine map"
                                                : op->getName().getStringRef()),
                      b.toStorage(element)});
            });
  }

  /// The steps of an affine map overflow as any others do.
  void spellOut(affine::AffineApplyOp op) {
    CodeBuilder b(op);
    Operation *before = op->getPrevNode();
    (void)affine::expandAffineMap(b, op.getLoc(), op.getAffineMap(),
                                  op.getOperands());
    for (Operation *step = op->getPrevNode(); step != before;
         step = step->getPrevNode())
      steps.insert(step);
  }

  void runOnOperation() override {
    for (auto op : collect<affine::AffineApplyOp>(getOperation()))
      spellOut(op);
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isSignedUse(op))
        signedValues.insert_range(op->getOperands());
      if (llvm::any_of(op->getResults(), isIndex) && op->getNumRegions() == 0 &&
          !isa<CallOpInterface, ub::PoisonOp, affine::AffineApplyOp>(op) &&
          !hasEffect<MemoryEffects::Read>(op) &&
          !isa<vector::MaskOp>(op->getParentOp()) &&
          !op->getParentOfType<memref::GenericAtomicRMWOp>())
        ops.push_back(op);
    });
    SiteTable sites(getOperation());
    for (Operation *op : ops)
      instrument(op, sites);
  }

  DenseSet<Value> signedValues;
  DenseSet<Operation *> steps;
};
} // namespace
