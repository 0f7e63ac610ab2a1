// Finds the loads and atomics whose results steer each op of a function.

#include "Influences.h"

using namespace mlir;
using namespace heddle;

static constexpr int kAtomicBit = 63;
static constexpr uint64_t kFromAtomic = uint64_t{1} << kAtomicBit;

static int getBit(Operation *load) {
  auto place = load->getLoc()->findInstanceOf<FileLineColLoc>();
  return place ? place.getLine() % kAtomicBit : 0;
}

static uint64_t getOwnBits(Operation *op) {
  auto load = dyn_cast<LLVM::LoadOp>(op);
  bool isAtomic =
      isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, LLVM::AtomicRMWOp,
          LLVM::AtomicCmpXchgOp>(op) ||
      (load && load.getOrdering() != LLVM::AtomicOrdering::not_atomic);
  if (!isAtomic && !load && !isa<memref::LoadOp>(op))
    return 0;
  return uint64_t{1} << getBit(op) | (isAtomic ? kFromAtomic : 0);
}

static ValueRange getConditions(Operation *op) {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return loop.getConditionOp()->getOperands().take_front();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return op->getOperands().take_front(loop.getNumControlOperands());
  return isa<RegionBranchOpInterface>(op) ? op->getOperands() : ValueRange();
}

/// The operands that go where this analysis does not follow.
static ValueRange getLostOperands(Operation *op) {
  if (isa<memref::StoreOp, memref::AtomicRMWOp, LLVM::StoreOp,
          memref::AtomicYieldOp>(op))
    return op->getOperands().take_front();
  if (isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op))
    return op->getOperands().drop_front();
  return op->hasSuccessors() || isa<memref::CopyOp>(op) ? op->getOperands()
                                                        : ValueRange();
}

Influences::Influences(Operation *function, int64_t number)
    : number(number), atomicsSpread(!isa<gpu::GPUFuncOp>(function)) {
  while (std::exchange(hasChanged, false))
    visit(function, 0);
}

uint64_t Influences::unite(ValueRange values) const {
  uint64_t bits = 0;
  for (Value value : values)
    bits |= ofValue.lookup(value);
  return bits;
}

void Influences::add(Value value, uint64_t bits) {
  if (bits & ~ofValue.lookup(value)) {
    ofValue[value] |= bits;
    hasChanged = true;
  }
}

void Influences::visit(Operation *op, uint64_t control) {
  uint64_t steering = unite(getConditions(op));
  atomicsSpread |= isa<CallOpInterface>(op) || isEmulatedOp(op) ||
                   ((steering | unite(getLostOperands(op))) & kFromAtomic);
  if (op->getNumRegions() > 0)
    ofBody[op] = control | steering;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    add(loop.getInductionVar(), steering);
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      visit(&inner, control | steering);

  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  for (Value result : op->getResults())
    add(result, branch ? steering : unite(op->getOperands()) | getOwnBits(op));
  if (!branch)
    return;
  RegionBranchSuccessorMapping passed;
  branch.getSuccessorOperandInputMapping(passed);
  for (const auto &[operand, inputs] : passed)
    for (Value input : inputs)
      add(input, ofValue.lookup(operand->get()));
}

Influence Influences::get(Operation *op, ValueRange address) const {
  return {64 * number + getBit(op),
          ofBody.lookup(op->getParentOp()) | unite(address)};
}

bool Influences::ignoresAtomics(Influence influence) const {
  return !atomicsSpread && !(influence.sources & kFromAtomic);
}
