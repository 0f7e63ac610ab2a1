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

Values Widener::emitAccess(const Access &access, Value mask) {
  // Mostly one lane is active here, and the loop visits only that.
  if (access.isStore && shapes[access.pointer].isUniform())
    return emitLaneByLane(access.op, mask);
  std::optional<PatternAccess> pattern = getPattern(access);
  if (!pattern ||
      !(access.isStore ? pattern->canStore(mask) : pattern->canLoad(mask))) {
    ++numGathers;
    remarkSlow(access.op->getLoc(),
               Twine(access.isStore ? "this store is a scatter"
                                    : "this load is a gather") +
                   ": neighbouring threads may not use neighbouring elements");
    return emitIfContiguous(access, mask);
  }
  auto fast = [&] {
    if (!access.isStore)
      return Values{pattern->load(mask)};
    pattern->store(vector(access.op->getOperand(0)), mask);
    return Values();
  };
  if (Value isRight = holds(access.pointer))
    return b.ifElse(isRight, typesFor(access.op->getResults()), fast,
                    [&] { return emitIfContiguous(access, mask); });
  return fast();
}

/// A wrong guess or an idle lane only wastes a prefetch.
void Widener::emitPrefetch(LLVM::Prefetch op) {
  constexpr int64_t kLineBytes = 64;
  const Shape &shape = shapes[op.getAddr()];
  if (shape.isVarying())
    return;
  std::optional<int64_t> line;
  for (int64_t distance : shape.distances(width)) {
    if (line && distance >= *line && distance - kLineBytes < *line)
      continue;
    line = distance;
    Value address = b.advance(scalar(op.getAddr()), b.getI8Type(), distance);
    b.clone(*op)->setOperand(0, address);
  }
}
