// Emits bounds on what a value is in the threads of a block.

#include "ThreadRanges.h"
#include "heddle/Runtime/Abi.h"

using namespace mlir;
using namespace heddle;

Value ThreadRanges::hoist(Value value) {
  if (!anchor->isAncestor(value.getParentBlock()->getParentOp()))
    return value;
  if (Value known = hoisted.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (!op || !isFreeToRun(op) ||
      !llvm::all_of(op->getOperands(), [&](Value v) { return hoist(v); }))
    return {};
  dropPromises(b.clone(*op, hoisted));
  return hoisted.lookup(value);
}

std::optional<ThreadRanges::Interval> ThreadRanges::compute(Operation *op) {
  Type type = op->getResult(0).getType();
  if (isa<gpu::ThreadIdOp, ThreadIndexOp>(op)) {
    BlockSize size = BlockSize::of(b.getFunction());
    Values sizes = b.blockSizes();
    Value count = b.mul(b.mul(sizes[0], sizes[1]), sizes[2]);
    if (auto id = dyn_cast<gpu::ThreadIdOp>(op))
      count = sizes[std::to_underlying(id.getDimension())];
    uint64_t most = getConstantIntValue(count).value_or(size.maxThreads());
    return Interval{b.zero(type), b.add(count, -1), most - 1};
  }
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
          arith::IndexCastUIOp>(op)) {
    Value source = op->getOperand(0);
    bool isSigned = isa<arith::ExtSIOp, arith::IndexCastOp>(op);
    bool widens = getTrackedWidth(source.getType()) < getTrackedWidth(type);
    std::optional<Interval> in =
        widens ? get(source, isSigned) : getWrapping(source);
    if (!in)
      return std::nullopt;
    return Interval{b.castInteger(in->low, type, isSigned),
                    b.castInteger(in->span, type, false),
                    widens ? llvm::maxUIntN(getTrackedWidth(source.getType()))
                           : in->maxSpan};
  }
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return std::nullopt;
  std::optional<Interval> lhs = getWrapping(op->getOperand(0));
  std::optional<Interval> rhs = getWrapping(op->getOperand(1));
  if (!lhs || !rhs)
    return std::nullopt;
  if (!isa<arith::MulIOp>(op))
    return Interval{isa<arith::AddIOp>(op)
                        ? b.add(lhs->low, rhs->low)
                        : b.sub(lhs->low, b.add(rhs->low, rhs->span)),
                    b.add(lhs->span, rhs->span),
                    llvm::SaturatingAdd(lhs->maxSpan, rhs->maxSpan)};
  int64_t factor = getConstantIntValue(op->getOperand(1)).value_or(0);
  if (factor <= 0)
    return std::nullopt;
  return Interval{b.mul(lhs->low, factor), b.mul(lhs->span, factor),
                  llvm::SaturatingMultiply<uint64_t>(lhs->maxSpan, factor)};
}

std::optional<ThreadRanges::Interval> ThreadRanges::getWrapping(Value value) {
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  std::optional<Interval> range;
  if (!value.getType().isIntOrIndex() || !getTrackedWidth(value.getType()))
    return range;
  if (shapes[value].isSurelyUniform()) {
    if (Value shared = hoist(value))
      range = Interval{shared, b.zero(value.getType()), 0};
  } else if (Operation *op = value.getDefiningOp()) {
    range = compute(op);
  }
  if (range &&
      range->maxSpan >= llvm::maxUIntN(getTrackedWidth(value.getType())))
    range.reset();
  return ranges[value] = range;
}

std::optional<ThreadRanges::Interval> ThreadRanges::get(Value value,
                                                        bool isSigned) {
  std::optional<Interval> range = getWrapping(value);
  if (!range || range->maxSpan == 0)
    return range;
  Type type = value.getType();
  Value wraps = b.compare(isSigned ? Predicate::slt : Predicate::ult,
                          b.add(range->low, range->span), range->low);
  Value least =
      b.integer(type, isSigned ? llvm::minIntN(getTrackedWidth(type)) : 0);
  return Interval{
      b.createOrFold<arith::SelectOp>(wraps, least, range->low),
      b.createOrFold<arith::SelectOp>(wraps, b.integer(type, -1), range->span),
      range->maxSpan};
}

Value ThreadRanges::holdsForAll(Value condition, bool expected) {
  Operation *op = condition.getDefiningOp();
  if (shapes[condition].isSurelyUniform()) {
    Value shared = hoist(condition);
    return shared && !expected ? b.negate(shared) : shared;
  }
  if (isa_and_present<arith::XOrIOp>(op) &&
      matchPattern(op->getOperand(1), m_One()))
    return holdsForAll(op->getOperand(0), !expected);
  if (expected ? isa_and_present<arith::AndIOp>(op)
               : isa_and_present<arith::OrIOp>(op)) {
    Value lhs = holdsForAll(op->getOperand(0), expected);
    Value rhs = lhs ? holdsForAll(op->getOperand(1), expected) : lhs;
    return rhs ? b.createOrFold<arith::AndIOp>(lhs, rhs) : rhs;
  }

  using enum arith::CmpIPredicate;
  auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
  if (!compare || llvm::is_contained({eq, ne}, compare.getPredicate()))
    return {};
  Predicate predicate = expected
                            ? compare.getPredicate()
                            : arith::invertPredicate(compare.getPredicate());
  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  std::optional<Interval> lhs = get(compare.getLhs(), isSigned);
  std::optional<Interval> rhs = get(compare.getRhs(), isSigned);
  if (!lhs || !rhs)
    return {};
  if (llvm::is_contained({slt, sle, ult, ule}, predicate))
    return b.compare(predicate, b.add(lhs->low, lhs->span), rhs->low);
  return b.compare(predicate, lhs->low, b.add(rhs->low, rhs->span));
}
