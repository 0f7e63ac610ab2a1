// Linear constraints on the indices of two accesses.

#include "IndexSystem.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

using llvm::DynamicAPInt;
using Sum = IndexSystem::Sum;

Sum Sum::operator+(const Sum &other) const {
  Sum sum = *this;
  sum.terms.resize(std::max(terms.size(), other.terms.size()));
  for (auto [mine, theirs] : llvm::zip(sum.terms, other.terms))
    mine += theirs;
  return sum;
}

Sum Sum::operator*(const DynamicAPInt &factor) const {
  return {llvm::map_to_vector(
      terms, [&](const DynamicAPInt &term) { return term * factor; })};
}

Sum IndexSystem::addVariable() {
  Sum sum;
  sum.terms.resize(++numVariables);
  sum.terms.emplace_back(1);
  return sum;
}

static Loop getCountedLoop(Value value) {
  Loop loop = scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value && !loop.getUnsignedCmp()
             ? loop
             : Loop();
}

Sum IndexSystem::compute(Value value, int side) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return Sum::of(*constant);
  Operation *op = value.getDefiningOp();
  auto operand = [&](unsigned position) {
    return get(op->getOperand(position), side);
  };
  // Like the affine dialect, this takes it that indices do not wrap.
  auto flagged =
      dyn_cast_if_present<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (isa_and_present<arith::IndexCastOp>(op) && value.getType().isIndex())
    return operand(0);
  if (!flagged || !(value.getType().isIndex() || flagged.hasNoSignedWrap()))
    return addVariable();
  if (isa<arith::AddIOp>(op))
    return operand(0) + operand(1);
  if (isa<arith::SubIOp>(op))
    return operand(0) - operand(1);
  if (!isa<arith::MulIOp>(op))
    return addVariable();
  for (unsigned position : {0, 1})
    if (std::optional<int64_t> factor =
            getConstantIntValue(op->getOperand(position)))
      return operand(1 - position) * *factor;
  Sum product = addVariable();
  for (unsigned position : {0, 1}) {
    if (Value length = op->getOperand(position);
        !isDefinedIn(length, scopes[side])) {
      Sum row = operand(1 - position);
      products.push_back({product.terms.size() - 1, row, length});
      break;
    }
  }
  return product;
}

Sum IndexSystem::get(Value value, int side) {
  std::pair key(value, isDefinedIn(value, scopes[side]) ? side : -1);
  if (auto found = sums.find(key); found != sums.end())
    return found->second;
  Sum sum = compute(value, side);
  sums[key] = sum;
  if (Loop loop = getCountedLoop(value)) {
    requireAtLeast(sum, loop.getLowerBound(), side, /*isUpper=*/false);
    requireAtLeast(sum + Sum::of(1), loop.getUpperBound(), side,
                   /*isUpper=*/true);
    if (int64_t step = getConstantIntValue(loop.getStep()).value_or(1);
        step > 1) {
      Sum rest = sum - get(loop.getLowerBound(), side) - addVariable() * step;
      zero.push_back(rest);
    }
  }
  return sum;
}

/// With `isUpper` it is the bound that is at least `sum`.
void IndexSystem::requireAtLeast(const Sum &sum, Value bound, int side,
                                 bool isUpper) {
  Operation *op = bound.getDefiningOp();
  if (isUpper ? isa_and_present<arith::MinSIOp>(op)
              : isa_and_present<arith::MaxSIOp>(op))
    for (Value part : op->getOperands())
      requireAtLeast(sum, part, side, isUpper);
  Sum excess = (sum - get(bound, side)) * (isUpper ? -1 : 1);
  nonNegative.push_back(excess);
}

void IndexSystem::requireHolds(Value condition, int side, bool holds) {
  Operation *op = condition.getDefiningOp();
  if (holds ? isa_and_present<arith::AndIOp>(op)
            : isa_and_present<arith::OrIOp>(op))
    for (Value part : op->getOperands())
      requireHolds(part, side, holds);
  auto test = dyn_cast_if_present<arith::CmpIOp>(op);
  if (!test || !test.getLhs().getType().isIndex())
    return;
  Sum excess = get(test.getLhs(), side) - get(test.getRhs(), side);
  switch (holds ? test.getPredicate()
                : arith::invertPredicate(test.getPredicate())) {
  case Predicate::eq:
    return zero.push_back(excess);
  case Predicate::sge:
    return nonNegative.push_back(excess);
  case Predicate::sle:
    return nonNegative.push_back(excess * -1);
  case Predicate::sgt:
    return requirePositive(excess);
  case Predicate::slt:
    return requirePositive(excess * -1);
  default:
    return;
  }
}

void IndexSystem::requireRuns(Operation *op, int side) {
  for (; op != scopes[side]; op = op->getParentOp()) {
    if (auto loop = dyn_cast<Loop>(op->getParentOp()))
      get(loop.getInductionVar(), side);
    else if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp()))
      requireHolds(branch.getCondition(), side,
                   op->getBlock() == branch.thenBlock());
  }
}

bool IndexSystem::excludes(const Sum &positive) const {
  IndexSystem tried = *this;
  tried.requirePositive(positive);
  return !tried.solve();
}

void IndexSystem::requireEqual(Value first, Value second) {
  std::array indices = {get(first, 0), get(second, 1)};
  zero.push_back(indices[0] - indices[1]);

  // A flat index has one row and one column, if the column is within the row.
  auto findRow = [&](const Sum &index) -> std::optional<Product> {
    for (Product product : llvm::to_vector(products)) {
      if (product.variable >= index.terms.size() ||
          index.terms[product.variable] != 1)
        continue;
      Sum column = index;
      column.terms[product.variable] = 0;
      Sum excess = column - get(product.length, 0) + Sum::of(1);
      if (excludes(column * -1) && excludes(excess))
        return product;
    }
    return std::nullopt;
  };
  std::optional<Product> mine = findRow(indices[0]);
  std::optional<Product> theirs = mine ? findRow(indices[1]) : std::nullopt;
  if (!theirs || mine->length != theirs->length ||
      llvm::any_of(scopes, [&](Operation *scope) {
        return isDefinedIn(mine->length, scope);
      }))
    return;
  indices[0].terms[mine->variable] = indices[1].terms[theirs->variable] =
      DynamicAPInt(0);
  zero.append({mine->row - theirs->row, indices[0] - indices[1]});
}

std::optional<SmallVector<int64_t>>
IndexSystem::solve(ArrayRef<Sum> wanted) const {
  presburger::IntegerPolyhedron set(
      presburger::PresburgerSpace::getSetSpace(numVariables));
  // There the constant comes last.
  auto toRow = [&](Sum sum) {
    sum.terms.resize(numVariables + 1);
    std::rotate(sum.terms.begin(), sum.terms.begin() + 1, sum.terms.end());
    return sum.terms;
  };
  for (const Sum &sum : zero)
    set.addEquality(toRow(sum));
  for (const Sum &sum : nonNegative)
    set.addInequality(toRow(sum));
  std::optional<SmallVector<DynamicAPInt, 8>> point = set.findIntegerSample();
  if (!point)
    return std::nullopt;
  point->emplace_back(1);
  return llvm::map_to_vector(wanted, [&](const Sum &sum) {
    DynamicAPInt total = std::inner_product(point->begin(), point->end(),
                                            toRow(sum).begin(), DynamicAPInt());
    return static_cast<int64_t>(
        std::clamp(total, DynamicAPInt(INT64_MIN), DynamicAPInt(INT64_MAX)));
  });
}
