// How the addresses of a flattened kernel relate to each other.

#include "heddle/Analysis/Addresses.h"
#include "heddle/Analysis/ShapeAnalysis.h"
#include "heddle/Support/Types.h"

#include <map>

using namespace mlir;
using namespace heddle;

std::optional<Access> Access::of(Operation *op) {
  if (!isa<LLVM::LoadOp, LLVM::StoreOp>(op) || !isRepeatable(op))
    return std::nullopt;
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return Access{op, load.getAddr(), load.getType(), false};
  auto store = cast<LLVM::StoreOp>(op);
  return Access{op, store.getAddr(), store.getValue().getType(), true};
}

SmallVector<Access> heddle::collectAccesses(Operation *root) {
  SmallVector<Access> accesses;
  root->walk([&](Operation *op) {
    if (std::optional<Access> access = Access::of(op))
      accesses.push_back(*access);
  });
  return accesses;
}

Value heddle::getRootPointer(Value pointer) {
  while (auto gep = pointer.getDefiningOp<LLVM::GEPOp>())
    pointer = gep.getBase();
  return pointer;
}

bool heddle::isInBlockBuffer(Value pointer) {
  return getRootPointer(pointer).getDefiningOp<BlockBufferOp>();
}

static bool mayOverlap(const Access &lhs, const Access &rhs) {
  auto isOwn = [](Value root) {
    return isa_and_present<BlockBufferOp, LLVM::AllocaOp>(root.getDefiningOp());
  };
  auto isKnown = [&](Value root) {
    return isOwn(root) || root.getDefiningOp<BasePointerOp>();
  };
  Value lhsRoot = getRootPointer(lhs.pointer);
  Value rhsRoot = getRootPointer(rhs.pointer);
  if (lhsRoot != rhsRoot)
    return !isKnown(lhsRoot) || !isKnown(rhsRoot) ||
           (!isOwn(lhsRoot) && !isOwn(rhsRoot));
  LinearForm first = LinearForm::of(lhs.pointer);
  LinearForm second = LinearForm::of(rhs.pointer);
  auto distance = static_cast<int32_t>(static_cast<uint64_t>(second.constant) -
                                       first.constant);
  return first.terms != second.terms || (distance < getByteSize(lhs.type) &&
                                         distance > -getByteSize(rhs.type));
}

bool heddle::conflicts(Operation *op, const Access &access) {
  return findOp(op, [&](Operation *inner) {
    if (std::optional<Access> other = Access::of(inner))
      return (access.isStore || other->isStore) && mayOverlap(access, *other);
    // Lanes that exchange values may also be handing each other memory.
    return !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isMemoryEffectFree(inner);
  });
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

namespace {
/// The value of an op as a constant plus multiples of its operands.
struct Sum {
  SmallVector<std::pair<Value, uint64_t>, 2> terms;
  uint64_t constant = 0;
};
} // namespace

static std::optional<Sum> asSum(Operation *op) {
  if (!op || op->getNumResults() != 1 ||
      getTrackedWidth(op->getResult(0).getType()) < 32)
    return std::nullopt;
  if (std::optional<int64_t> constant = getConstantIntValue(op->getResult(0)))
    return Sum{{}, static_cast<uint64_t>(*constant)};
  if (op->getNumOperands() == 0)
    return std::nullopt;
  Value lhs = op->getOperand(0);
  Value rhs = op->getOperands().back();
  std::optional<uint64_t> amount = getConstantIntValue(rhs);
  unsigned width = getTrackedWidth(lhs.getType());
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return Sum{{{lhs, 1}, {rhs, isa<arith::AddIOp>(op) ? 1 : -1}}};
  if (isa<arith::MulIOp>(op) && amount)
    return Sum{{{lhs, *amount}}};
  if (isa<arith::ShLIOp>(op) && amount && *amount < width)
    return Sum{{{lhs, uint64_t{1} << *amount}}};
  if ((isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op) &&
       width >= 32) ||
      (isa<arith::IndexCastUIOp>(op) && width == 64))
    return Sum{{{lhs, 1}}};
  auto gep = dyn_cast<LLVM::GEPOp>(op);
  if (!gep || gep.getIndices().size() != 1)
    return std::nullopt;
  uint64_t bytes = getByteSize(gep.getElemType());
  if (auto count = dyn_cast<IntegerAttr>(gep.getIndices()[0]))
    return Sum{{{lhs, 1}}, bytes * count.getInt()};
  return Sum{{{lhs, 1}, {rhs, bytes}}};
}

LinearForm LinearForm::of(Value value) {
  // Sums share their parts, so their trees can be exponentially large.
  constexpr int kMaxSums = 64;
  LinearForm form;
  std::map<const void *, uint64_t> factors;
  uint64_t constant = 0;
  SmallVector<std::pair<Value, uint64_t>> pending = {{value, 1}};
  for (int budget = kMaxSums; !pending.empty(); --budget) {
    auto [part, factor] = pending.pop_back_val();
    std::optional<Sum> sum = asSum(part.getDefiningOp());
    if (!sum || budget <= 0) {
      factors[part.getAsOpaquePointer()] += factor;
      continue;
    }
    constant += factor * sum->constant;
    for (auto [term, multiple] : sum->terms) {
      form.isExact &=
          getTrackedWidth(term.getType()) >= getTrackedWidth(part.getType());
      pending.emplace_back(term, factor * multiple);
    }
  }
  form.constant = static_cast<int64_t>(constant);
  for (auto [term, factor] : factors)
    if (factor != 0)
      form.terms.emplace_back(term, factor);
  return form;
}

//===----------------------------------------------------------------------===//
// Strides
//===----------------------------------------------------------------------===//

namespace {
class StrideFinder {
public:
  explicit StrideFinder(function_ref<bool(Value)> isSource)
      : isSource(isSource) {}

  std::optional<int64_t> get(Value value) {
    if (auto known = strides.find(value); known != strides.end())
      return known->second;
    if (strides.size() > kMaxValues)
      return std::nullopt;
    std::optional<int64_t> stride = isSource(value) ? 1 : compute(value);
    return strides[value] = stride;
  }

private:
  static constexpr unsigned kMaxValues = 256;

  std::optional<int64_t> compute(Value value) {
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
      if (loop && value == loop.getInductionVar())
        return get(loop.getLowerBound());
      return loop ? get(loop.getTiedLoopInit(argument)->get()) : 0;
    }
    Operation *op = value.getDefiningOp();
    if (std::optional<Sum> sum = asSum(op)) {
      uint64_t total = 0;
      for (auto [term, factor] : sum->terms) {
        std::optional<int64_t> stride = get(term);
        if (!stride)
          return std::nullopt;
        total += factor * *stride;
      }
      return total;
    }
    auto moving = llvm::filter_to_vector(
        op->getOperands(), [&](Value operand) { return get(operand) != 0; });
    if (moving.empty())
      return 0;
    // Clamps and wrap-arounds leave most neighbours as they are.
    if (isa<arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp, arith::MaxUIOp,
            arith::RemSIOp, arith::RemUIOp, arith::ExtUIOp,
            arith::IndexCastUIOp>(op) &&
        moving.size() == 1)
      return get(moving.front());
    return std::nullopt;
  }

  function_ref<bool(Value)> isSource;
  DenseMap<Value, std::optional<int64_t>> strides;
};
} // namespace

std::optional<int64_t> heddle::getStride(Value value,
                                         function_ref<bool(Value)> isSource) {
  return StrideFinder(isSource).get(value);
}

std::optional<int64_t> heddle::getThreadStride(Value value,
                                               gpu::Dimension dimension) {
  return getStride(value, [&](Value source) {
    if (auto id = source.getDefiningOp<gpu::ThreadIdOp>())
      return id.getDimension() == dimension;
    return dimension == gpu::Dimension::x &&
           isa_and_present<ThreadIndexOp, LaneOp>(source.getDefiningOp());
  });
}

bool heddle::isScattered(const Access &access) {
  // Private memory is laid out to suit the lanes.
  if (getRootPointer(access.pointer).getDefiningOp<LLVM::AllocaOp>())
    return false;
  std::optional<int64_t> stride =
      getThreadStride(access.pointer, gpu::Dimension::x);
  int64_t bytes = getByteSize(access.type);
  return !stride || *stride > bytes || *stride < -bytes;
}
