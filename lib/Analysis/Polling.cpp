// Finds loops in which a thread waits for another by polling memory.

#include "heddle/Analysis/Polling.h"
#include "heddle/Analysis/PassedValues.h"

using namespace mlir;
using namespace heddle;

namespace {
class LoopInputs {
public:
  explicit LoopInputs(scf::WhileOp loop)
      : loop(loop), passed(findPassedValues(loop)) {
    loop.walk([&](memref::StoreOp store) {
      stored[store.getMemref()].push_back(store.getValue());
    });
  }

  /// The values from which `value` is made in the loop.
  SmallVector<Value> getSources(Value value) {
    SmallVector<Value> sources;
    for (OpOperand *operand : passed.lookup(value))
      sources.push_back(operand->get());
    if (auto counted = scf::getForInductionVarOwner(value))
      sources.append({counted.getLowerBound(), counted.getStep()});
    if (Operation *op = value.getDefiningOp()) {
      llvm::append_range(sources, op->getOperands());
      if (auto load = dyn_cast<memref::LoadOp>(op))
        llvm::append_range(sources, stored.lookup(load.getMemref()));
    }
    llvm::erase_if(sources, [&](Value source) {
      return loop.isDefinedOutsideOfLoop(source);
    });
    return sources;
  }

  /// Whether only another thread could change `value` from round to round.
  bool isSettled(Value value) {
    if (loop.isDefinedOutsideOfLoop(value))
      return true;
    // A value that is met again on the way feeds on itself.
    auto [entry, isNew] = settled.try_emplace(value, false);
    if (!isNew)
      return entry->second;
    Operation *op = value.getDefiningOp();
    bool result = (!op || op->getNumRegions() > 0 || isMemoryEffectFree(op) ||
                   isa<memref::LoadOp>(op)) &&
                  !isa_and_present<memref::GenericAtomicRMWOp>(op) &&
                  llvm::all_of(getSources(value),
                               [&](Value source) { return isSettled(source); });
    return settled[value] = result;
  }

private:
  scf::WhileOp loop;
  RegionBranchInverseSuccessorMapping passed;
  DenseMap<Value, SmallVector<Value>> stored;
  DenseMap<Value, bool> settled;
};
} // namespace

/// The operands that say where `op` reads atomically, if it can read there in
/// vain. Taking a ticket from a counter always gets somewhere.
static ValueRange getPolledAddress(Operation *op) {
  return TypeSwitch<Operation *, ValueRange>(op)
      .Case([](memref::AtomicRMWOp rmw) -> ValueRange {
        if (rmw.getKind() == arith::AtomicRMWKind::addi &&
            getConstantIntValue(rmw.getValue()).value_or(0) != 0)
          return {};
        return rmw->getOperands().drop_front();
      })
      .Case([&](memref::GenericAtomicRMWOp) { return op->getOperands(); })
      .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(
          [&](auto) { return op->getOperands().take_front(); })
      .Case([&](LLVM::LoadOp load) -> ValueRange {
        if (load.getVolatile_() ||
            load.getOrdering() != LLVM::AtomicOrdering::not_atomic)
          return op->getOperands();
        return {};
      })
      .Default(ValueRange());
}

bool heddle::isPollingLoop(scf::WhileOp loop) {
  // At a barrier the block's other threads get their turn anyway.
  if (hasBlockSync(loop))
    return false;
  LoopInputs inputs(loop);
  auto isSettled = [&](Value value) { return inputs.isSettled(value); };
  Value condition = loop.getConditionOp().getCondition();
  llvm::SetVector<Value> slice;
  if (!loop.isDefinedOutsideOfLoop(condition))
    slice.insert(condition);
  for (unsigned next = 0; next < slice.size(); ++next) {
    slice.insert_range(inputs.getSources(slice[next]));
    Operation *op = slice[next].getDefiningOp();
    if (!op)
      continue;
    ValueRange address = getPolledAddress(op);
    if (!address.empty() && llvm::all_of(address, isSettled))
      return true;
    if (isa<memref::LoadOp>(op) && isSettled(condition))
      return true;
  }
  return false;
}
