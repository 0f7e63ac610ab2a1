// Expands `index` ops, and the arithmetic that has no instruction.

#include "Expansions.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"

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

template <typename OpT>
static LogicalResult expandCast(OpT op, PatternRewriter &rewriter) {
  // Unlike arith's casts, these also take si32 and ui32.
  auto signless = [&](Type type) {
    return type.isIndex()
               ? type
               : rewriter.getIntegerType(type.getIntOrFloatBitWidth());
  };
  CodeBuilder b(op);
  Value input = b.bridge(op.getInput(), signless(op.getInput().getType()));
  Value result =
      b.castInteger(input, signless(op.getType()), isa<index::CastSOp>(*op));
  rewriter.replaceOp(op, b.bridge(result, op.getType()));
  return success();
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
  patterns.add(expandCast<index::CastSOp>);
  patterns.add(expandCast<index::CastUOp>);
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

void heddle::populateScalarExpansions(RewritePatternSet &patterns) {
  populateIndexToArithPatterns(patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  // Upstream's expansion has the bounds the wrong way round.
  patterns.add(+[](math::ClampFOp op, PatternRewriter &rewriter) {
    Value capped = arith::MinimumFOp::create(
        rewriter, op.getLoc(), op.getValue(), op.getMax(), op.getFastmath());
    rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin(),
                                                   op.getFastmath());
    return success();
  });
}

/// LLVM takes a rounding mode as a promise about the CPU's state, and does not
/// set it. So this rounds to nearest, and then steps to a neighbour.
static Value truncate(CodeBuilder &b, Value exact, Type type,
                      arith::RoundingMode mode) {
  using enum arith::CmpFPredicate;
  auto holds = [&](arith::CmpFPredicate predicate, Value lhs, Value rhs) {
    return b.make<arith::CmpFOp>(predicate, lhs, rhs).getResult();
  };
  auto widen = [&](Value value) { return b.castFloat(value, exact.getType()); };
  auto distance = [&](Value lhs, Value rhs) -> Value {
    return b.make<math::AbsFOp>(b.make<arith::SubFOp>(lhs, rhs));
  };
  Type bits =
      b.getIntegerType(getElementTypeOrSelf(type).getIntOrFloatBitWidth());
  if (auto vector = dyn_cast<VectorType>(type))
    bits = vector.clone(bits);
  auto stepIf = [&](Value condition, Value value, int64_t step) {
    Value next = b.add(b.make<arith::BitcastOp>(bits, value), step);
    return b.select(condition, b.make<arith::BitcastOp>(type, next), value);
  };

  Value zero = b.zero(exact.getType());
  Value nearest = b.castFloat(exact, type);
  Value isOutside =
      holds(OGT, distance(widen(nearest), zero), distance(exact, zero));
  Value inner = stepIf(isOutside, nearest, -1);
  Value outer = stepIf(holds(ONE, widen(nearest), exact), inner, 1);
  switch (mode) {
  case arith::RoundingMode::to_nearest_even:
    return nearest;
  case arith::RoundingMode::toward_zero:
    return inner;
  case arith::RoundingMode::downward:
    return b.select(holds(OLT, exact, zero), outer, inner);
  case arith::RoundingMode::upward:
    return b.select(holds(OGT, exact, zero), outer, inner);
  case arith::RoundingMode::to_nearest_away:
    return b.select(holds(OEQ, distance(widen(inner), exact),
                          distance(widen(outer), exact)),
                    outer, nearest);
  }
  llvm_unreachable("unknown rounding mode");
}

void heddle::expandScalarOp(Operation *op) {
  CodeBuilder b(op);
  // Not a pattern, since folding an index op makes an index.constant.
  if (Attribute value; isa<index::ConstantOp, index::BoolConstantOp>(op) &&
                       matchPattern(op, m_Constant(&value)))
    return replaceOp(op, {b.make<arith::ConstantOp>(cast<TypedAttr>(value))});
  if (isa<index::SizeOfOp>(op))
    return replaceOp(op, b.index(IndexType::kInternalStorageBitWidth));
  // Upstream writes a function for each integer type, but none for index.
  if (auto power = dyn_cast<math::IPowIOp>(op);
      power && power.getType().isIndex())
    return replaceOp(
        op, b.fromStorage(b.make<math::IPowIOp>(b.toStorage(power.getLhs()),
                                                b.toStorage(power.getRhs())),
                          power.getType()));
  if (auto cast = dyn_cast<arith::TruncFOp>(op); cast && cast.getRoundingmode())
    replaceOp(
        op, truncate(b, cast.getIn(), cast.getType(), *cast.getRoundingmode()));
}
