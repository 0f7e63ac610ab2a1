// The ranges of a kernel's integers, given bounds on what a launch passes.

#include "heddle/Analysis/IndexRanges.h"
#include "heddle/Analysis/PassedValues.h"

using namespace mlir;
using namespace heddle;

static std::optional<unsigned> getArgumentNumber(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto kernel = dyn_cast<gpu::GPUFuncOp>(value.getParentBlock()->getParentOp());
  if (!argument || !kernel ||
      argument.getArgNumber() >= kernel.getNumArguments())
    return std::nullopt;
  return argument.getArgNumber();
}

std::optional<LaunchInput> LaunchInput::of(Value value) {
  if (std::optional<unsigned> argument = getArgumentNumber(value)) {
    Type type = value.getType();
    if (type.isIndex() || type.isSignlessInteger(32) ||
        type.isSignlessInteger(64))
      return LaunchInput{Integer, *argument};
  } else if (auto size = value.getDefiningOp<memref::DimOp>()) {
    auto type = dyn_cast<MemRefType>(size.getSource().getType());
    std::optional<int64_t> dim = size.getConstantIndex();
    argument = getArgumentNumber(size.getSource());
    if (type && argument && dim && *dim >= 0 && *dim < type.getRank())
      return LaunchInput{MemRefSize, *argument, static_cast<unsigned>(*dim)};
  } else if (auto size = value.getDefiningOp<gpu::GridDimOp>()) {
    return LaunchInput{GridSize, 0, std::to_underlying(size.getDimension())};
  } else if (auto id = value.getDefiningOp<gpu::BlockIdOp>()) {
    return LaunchInput{GridSize, 0, std::to_underlying(id.getDimension())};
  }
  return std::nullopt;
}

static unsigned getWidth(Value value) {
  return ConstantIntRanges::getStorageBitwidth(value.getType());
}

static ConstantIntRanges upTo(Value value, uint64_t most) {
  return ConstantIntRanges::fromUnsigned(APInt(getWidth(value), 0),
                                         APInt(getWidth(value), most));
}

IndexRanges::IndexRanges(gpu::GPUFuncOp kernel, const InputBounds &bounds)
    : bounds(bounds) {
  passed = findPassedValues(kernel);
  do {
    changed = false;
    visit(kernel);
  } while (changed);
}

ConstantIntRanges IndexRanges::operator[](Value value) const {
  auto found = ranges.find(value);
  return found == ranges.end() ? ConstantIntRanges::maxRange(getWidth(value))
                               : found->second;
}

void IndexRanges::visit(Operation *op) {
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      for (Value argument : block.getArguments())
        define(argument);
      for (Operation &inner : block)
        visit(&inner);
    }
  }
  for (Value result : op->getResults())
    define(result);
}

/// A range that grows goes down to 0 or else to everything, so few rounds do.
void IndexRanges::merge(Value value, ArrayRef<OpOperand *> sources) {
  std::optional<ConstantIntRanges> all;
  for (OpOperand *source : sources)
    if (auto found = ranges.find(source->get()); found != ranges.end())
      all = all ? all->rangeUnion(found->second) : found->second;
  ConstantIntRanges everything = ConstantIntRanges::maxRange(getWidth(value));
  auto [entry, isNew] = ranges.try_emplace(value, all.value_or(everything));
  ConstantIntRanges &known = entry->second;
  changed |= isNew;
  if (!all || known.rangeUnion(*all) == known)
    return;
  changed = true;
  known = all->umax().ule(known.umax())
              ? ConstantIntRanges::fromUnsigned(APInt::getZero(getWidth(value)),
                                                known.umax())
              : everything;
}

void IndexRanges::define(Value value) {
  if (!value.getType().isSignlessIntOrIndex())
    return;
  if (auto sources = passed.find(value); sources != passed.end())
    return merge(value, sources->second);

  ConstantIntRanges range = ConstantIntRanges::maxRange(getWidth(value));
  Operation *op = value.getDefiningOp();
  if (scf::ForOp loop = scf::getForInductionVarOwner(value);
      loop && value == loop.getInductionVar()) {
    ConstantIntRanges lower = (*this)[loop.getLowerBound()];
    ConstantIntRanges upper = (*this)[loop.getUpperBound()];
    if (loop.getUnsignedCmp() && lower.umin().ult(upper.umax()))
      range = ConstantIntRanges::fromUnsigned(lower.umin(), upper.umax() - 1);
    else if (!loop.getUnsignedCmp() && lower.smin().slt(upper.smax()))
      range = ConstantIntRanges::fromSigned(lower.smin(), upper.smax() - 1);
  } else if (isa_and_present<ThreadIndexOp>(op)) {
    range = upTo(
        value,
        BlockSize::of(op->getParentOfType<gpu::GPUFuncOp>()).maxThreads() - 1);
  } else if (auto rule = dyn_cast_if_present<InferIntRangeInterface>(op);
             rule && !isa<ub::PoisonOp>(op) &&
             llvm::all_of(op->getOperandTypes(),
                          std::mem_fn(&Type::isSignlessIntOrIndex))) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return IntegerValueRange((*this)[operand]);
    });
    rule.inferResultRangesFromOptional(
        operands, [&](Value result, const IntegerValueRange &inferred) {
          if (result == value && !inferred.isUninitialized())
            range = inferred.getValue();
        });
  }
  if (std::optional<LaunchInput> input = LaunchInput::of(value))
    if (auto bound = bounds.find(*input); bound != bounds.end())
      range = range.intersection(upTo(value, llvm::maxUIntN(bound->second)));
  ranges.insert_or_assign(value, range);
}

bool IndexRanges::fits32Bits(Value value) const {
  ConstantIntRanges range = (*this)[value];
  return range.smin().isSignedIntN(32) && range.smax().isSignedIntN(32);
}

bool heddle::isModular(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op) &&
         op->getResult(0).getType().isIndex();
}

static bool isUnsigned(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop ? loop.getUnsignedCmp()
              : isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp>(op);
}

bool heddle::needsWholeIndices(Operation *op) {
  return isa<scf::ForOp, arith::CmpIOp, arith::DivSIOp, arith::DivUIOp,
             arith::RemSIOp, arith::RemUIOp, arith::ShLIOp, arith::ShRSIOp,
             arith::ShRUIOp, arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp,
             arith::MaxUIOp>(op) &&
         op->getOperand(0).getType().isIndex();
}

bool IndexRanges::canNarrow(Operation *op) const {
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op) &&
      (*this)[op->getOperand(1)].umax().uge(32))
    return false;
  if (isa<arith::ShLIOp>(op))
    return true;
  auto loop = dyn_cast<scf::ForOp>(op);
  for (Value operand : op->getOperands().take_front(loop ? 3 : 2))
    if (!fits32Bits(operand) ||
        (isUnsigned(op) && (*this)[operand].smin().isNegative()))
      return false;
  // The counter passes its bound by less than a step.
  if (loop)
    return ((*this)[loop.getUpperBound()].smax() +
            (*this)[loop.getStep()].smax() - 1)
        .isSignedIntN(32);
  // The least number over -1 overflows.
  return !isa<arith::DivSIOp, arith::RemSIOp>(op) ||
         (*this)[op->getOperand(0)].smin().sgt(INT32_MIN);
}

int64_t heddle::countNarrowOps(gpu::GPUFuncOp kernel,
                               const InputBounds &bounds) {
  IndexRanges ranges(kernel, bounds);
  int64_t count = 0;
  kernel.walk([&](Operation *op) {
    count += needsWholeIndices(op) && ranges.canNarrow(op);
  });
  return count;
}

InputBounds heddle::findNarrowBounds(gpu::GPUFuncOp kernel) {
  // Bounds below this would leave too many launches to the wide version.
  constexpr unsigned kLeastBits = 12;
  constexpr unsigned kMostBits = 31;
  InputBounds bounds;
  auto add = [&](Value value) {
    if (std::optional<LaunchInput> input = LaunchInput::of(value))
      bounds[*input] = kLeastBits;
  };
  kernel.walk([&](Operation *op) { llvm::for_each(op->getOperands(), add); });
  int64_t goal = countNarrowOps(kernel, bounds);
  auto tryChange = [&](function_ref<void(InputBounds &)> change) {
    InputBounds tried = bounds;
    change(tried);
    if (tried == bounds || countNarrowOps(kernel, tried) < goal)
      return false;
    bounds = std::move(tried);
    return true;
  };

  auto inputs = llvm::to_vector(llvm::make_first_range(bounds));
  llvm::erase_if(inputs, [&](LaunchInput input) {
    return tryChange([&](InputBounds &tried) { tried.erase(input); });
  });
  // All together first, so that no factor of a product takes every bit.
  for (unsigned step : {16, 8, 4, 2, 1})
    tryChange([&](InputBounds &tried) {
      for (auto &[input, bits] : tried)
        bits = std::min(bits + step, kMostBits);
    });
  for (unsigned step : {16, 8, 4, 2, 1})
    for (LaunchInput input : inputs)
      tryChange([&](InputBounds &tried) {
        tried[input] = std::min(tried[input] + step, kMostBits);
      });
  return bounds;
}
