// Finds out at run time that a gather or scatter is nearly a plain vector.

#include "Widener.h"

using namespace mlir;
using namespace heddle;

/// So many lanes, as at a clamped or wrapped edge, are loaded one by one.
static constexpr int64_t kMaxStrayLanes = 3;

/// Whether neighbouring indices are still neighbours after `op`; see
/// LinearForm.
static bool isPlainStep(Operation *op) {
  return Sum::of(op) &&
         isa<arith::AddIOp, arith::IndexCastOp, arith::IndexCastUIOp,
             arith::ExtSIOp>(op) &&
         getTrackedWidth(op->getOperand(0).getType()) <=
             getTrackedWidth(op->getResult(0).getType());
}

static bool isComputedFromIds(Value value, const ShapeAnalysis &shapes) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (!shapes[sources[i]].isVarying())
      continue;
    if (!op || op->getNumRegions() > 0 || !isMemoryEffectFree(op))
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

/// Returns the values from which the address of `access` is computed, last to
/// first, back to the index that is cheapest to test. Empty if a test is no
/// use.
static Values findIndexChain(const Access &access,
                             const ShapeAnalysis &shapes) {
  auto gep = access.pointer.getDefiningOp<LLVM::GEPOp>();
  if (!gep || gep.getIndices().size() != 1 ||
      gep.getElemType() != access.type ||
      access.type != getStorageType(access.type) ||
      !shapes[gep.getBase()].isSurelyUniform() ||
      !isComputedFromIds(gep, shapes))
    return {};
  Values chain = {gep, gep.getDynamicIndices()[0]};
  while (Operation *op = chain.back().getDefiningOp()) {
    auto moving = llvm::filter_to_vector(op->getOperands(), [&](Value operand) {
      return !shapes[operand].isSurelyUniform();
    });
    if (moving.size() != 1 || !isPlainStep(op))
      break;
    chain.push_back(moving.front());
  }
  const Shape &index = shapes[chain.back()];
  bool isOpen =
      index.isVarying() || (index.isGuessed() && index.getStride() == 1);
  return isOpen && getTrackedWidth(chain.back().getType()) >= 32 ? chain
                                                                 : Values();
}

Values Widener::emitIfContiguous(const Access &access, Value mask) {
  Values chain = findIndexChain(access, shapes);
  if (chain.empty() || width <= kMaxStrayLanes + 1)
    return emitScattered(access, mask);
  auto getAddress = [&](Value index) {
    for (Value step : llvm::reverse(ArrayRef(chain).drop_back())) {
      Operation *copy = b.clone(*step.getDefiningOp());
      for (OpOperand &operand : copy->getOpOperands())
        operand.set(shapes[operand.get()].isSurelyUniform()
                        ? scalar(operand.get())
                        : index);
      dropPromises(copy);
      index = copy->getResult(0);
    }
    return index;
  };

  // The ends are the likeliest to stray.
  Value indices = b.freeze(vector(chain.back()));
  Value first =
      b.add(b.make<vector::ExtractOp>(indices, width / 2), -width / 2);
  Value lanes = constants(first.getType(), llvm::to_vector(llvm::seq(width)));
  Value strays = b.both(
      mask, b.compare(Predicate::ne, indices, b.add(broadcast(first), lanes)));
  auto plain = [&](Value active) {
    if (!access.isStore)
      return Values{
          loadVector(b, vectorOf(access.type), getAddress(first), active)};
    storeVector(b, vector(access.op->getOperand(0)), getAddress(first), active);
    return Values();
  };
  auto patch = [&](Value lane, ValueRange loaded) -> Values {
    Value index = b.make<vector::ExtractOp>(
        indices, OpFoldResult(b.castInteger(lane, b.getIndexType())));
    Value isLane = b.compare(Predicate::eq, lanes,
                             broadcast(b.castInteger(lane, first.getType())));
    return {b.select(isLane, broadcast(b.load(access.type, getAddress(index))),
                     loaded[0])};
  };
  SmallVector<Type> types = typesFor(access.op->getResults());
  auto withStrays = [&] {
    if (access.isStore)
      return emitScattered(access, mask);
    Value count = b.make<math::CtPopOp>(bitsOf(b, strays));
    return b.ifElse(
        b.compare(Predicate::ule, count, kMaxStrayLanes), types,
        [&] {
          return forEachLane(strays, plain(b.both(mask, b.negate(strays))),
                             patch);
        },
        [&] { return emitScattered(access, mask); });
  };
  return b.ifElse(anyLane(b, strays), types, withStrays,
                  [&] { return plain(mask); });
}
