// Widens loads and stores, by the pattern of their addresses.

#include "Widener.h"

using namespace mlir;
using namespace heddle;

std::optional<PatternAccess> Widener::getPattern(const Access &access) {
  return PatternAccess::get(b, shapes[access.pointer], width, access.type,
                            access.pointer, scalar(access.pointer));
}

Value Widener::gather(Type element, Value pointers, Value mask) {
  return b.make<LLVM::masked_gather>(
      vectorOf(element), pointers, mask ? mask : broadcast(b.boolean(true)),
      b.zero(vectorOf(element)), getByteSize(element));
}

void Widener::scatter(Value values, Value pointers, Value mask) {
  b.make<LLVM::masked_scatter>(values, pointers,
                               mask ? mask : broadcast(b.boolean(true)),
                               getByteSize(getElementTypeOrSelf(values)));
}

Values Widener::emitScattered(const Access &access, Value mask) {
  Value pointers = vector(access.pointer);
  if (!access.isStore)
    return {gather(access.type, pointers, mask)};
  scatter(vector(access.op->getOperand(0)), pointers, mask);
  return {};
}

Values Widener::emitWithFallback(Value isRight, const Access &access,
                                 Value mask, function_ref<Values()> fast) {
  if (!isRight)
    return fast();
  return b.ifElse(isRight, typesFor(access.op->getResults()), fast,
                  [&] { return emitScattered(access, mask); });
}

bool Widener::isComputedFromIds(Value value) {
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

/// Whether neighbouring indices are still neighbours after `op`; see
/// LinearForm.
static bool isPlainStep(Operation *op) {
  unsigned from = getTrackedWidth(op->getOperand(0).getType());
  if (isa<arith::IndexCastOp, arith::ExtSIOp>(op))
    return from >= 32 && from <= getTrackedWidth(op->getResult(0).getType());
  return isa<arith::AddIOp>(op) ||
         (isa<arith::IndexCastUIOp>(op) &&
          from == getTrackedWidth(op->getResult(0).getType()));
}

Values Widener::emitIfContiguous(const Access &access, Value mask) {
  // The test is cheapest on the index, before it is widened or added to.
  auto gep = access.pointer.getDefiningOp<LLVM::GEPOp>();
  if (!gep || gep.getIndices().size() != 1 ||
      gep.getElemType() != access.type ||
      access.type != getStorageType(access.type) ||
      !shapes[gep.getBase()].isSurelyUniform() || !isComputedFromIds(gep) ||
      getTrackedWidth(gep.getDynamicIndices()[0].getType()) < 32)
    return emitScattered(access, mask);
  SmallVector<Operation *> chain = {gep};
  Value index = gep.getDynamicIndices()[0];
  while (Operation *op = index.getDefiningOp()) {
    auto moving = llvm::filter_to_vector(op->getOperands(), [&](Value operand) {
      return !shapes[operand].isSurelyUniform();
    });
    if (moving.size() != 1 || !isPlainStep(op))
      break;
    chain.push_back(op);
    index = moving.front();
  }

  Value indices = b.freeze(vector(index));
  Value first = b.make<vector::ExtractOp>(indices, 0);
  Value differs = b.compare(
      Predicate::ne, indices,
      b.add(broadcast(first),
            constants(index.getType(), llvm::to_vector(llvm::seq(width)))));
  return emitWithFallback(
      b.negate(anyLane(b, b.both(mask, differs))), access, mask, [&] {
        Value address = first;
        for (Operation *op : llvm::reverse(chain)) {
          Operation *copy = b.clone(*op);
          for (OpOperand &operand : copy->getOpOperands())
            operand.set(shapes[operand.get()].isSurelyUniform()
                            ? scalar(operand.get())
                            : address);
          dropPromises(copy);
          address = copy->getResult(0);
        }
        if (!access.isStore)
          return Values{loadVector(b, vectorOf(access.type), address, mask)};
        storeVector(b, vector(access.op->getOperand(0)), address, mask);
        return Values();
      });
}

Values Widener::emitAccess(const Access &access, Value mask) {
  // Mostly one lane is active here, and the loop visits only that.
  if (access.isStore && shapes[access.pointer].isUniform())
    return emitLaneByLane(access.op, mask);
  std::optional<PatternAccess> pattern = getPattern(access);
  if (pattern &&
      (access.isStore ? pattern->canStore(mask) : pattern->canLoad(mask)))
    return emitWithFallback(holds(access.pointer), access, mask, [&] {
      if (!access.isStore)
        return Values{pattern->load(mask)};
      pattern->store(vector(access.op->getOperand(0)), mask);
      return Values();
    });

  ++numGathers;
  remarkSlow(access.op->getLoc(),
             Twine(access.isStore ? "this store is a scatter"
                                  : "this load is a gather") +
                 ": neighbouring threads may not use neighbouring elements");
  return shapes[access.pointer].isVarying() ? emitIfContiguous(access, mask)
                                            : emitScattered(access, mask);
}
