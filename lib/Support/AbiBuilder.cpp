// Builds the structs of the runtime's ABI.

#include "heddle/Support/AbiBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace heddle;

namespace {
/// The words of a ranked descriptor.
enum DescriptorField : int8_t { AlignedPointer = 1, Offset, Sizes };
} // namespace

Value heddle::getViewedMemRef(Value memref) {
  Value earliest = memref;
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    if (memref != view.getViewDest())
      break;
    memref = view.getViewSource();
    if (isa<MemRefType>(memref.getType()))
      earliest = memref;
  }
  return earliest;
}

Value AbiBuilder::words(ValueRange fields) {
  Value slot =
      stackSlot(getI64Type(), std::max<int64_t>(1, std::ssize(fields)));
  for (auto [position, field] : llvm::enumerate(fields))
    store(field.getType().isIntOrIndex() ? castInteger(field, getI64Type())
                                         : field,
          advance(slot, getI64Type(), static_cast<int64_t>(position)));
  return slot;
}

std::pair<Value, Value> AbiBuilder::openUnranked(Value memref) {
  Value fields = bridge(memref, getLLVMType(memref.getType()));
  return {make<LLVM::ExtractValueOp>(fields, 0),
          make<LLVM::ExtractValueOp>(fields, 1)};
}

Value AbiBuilder::base(Value memref) {
  memref = getViewedMemRef(memref);
  if (isa<MemRefType>(memref.getType()))
    return make<BasePointerOp>(memref);
  return load(pointerType(), advance(openUnranked(memref).second, getI64Type(),
                                     AlignedPointer));
}

Value AbiBuilder::view(Value memref) {
  Type element = getElementTypeOrSelf(memref);
  Value bytes = i64(getByteSize(element));
  if (auto type = dyn_cast<MemRefType>(memref.getType())) {
    auto metadata = make<memref::ExtractStridedMetadataOp>(memref);
    return words({address(memref), bytes, i64(type.getRank()),
                  words(metadata.getSizes()), words(metadata.getStrides()),
                  base(memref)});
  }
  auto [rank, descriptor] = openUnranked(memref);
  Type word = getI64Type();
  Value aligned =
      load(pointerType(), advance(descriptor, word, AlignedPointer));
  Value offset = load(word, advance(descriptor, word, Offset));
  Value sizes = advance(descriptor, word, Sizes);
  return words({advance(aligned, element, offset), bytes, rank, sizes,
                advance(sizes, word, rank), base(memref)});
}

Value AbiBuilder::shape(Value data, Type element, ValueRange sizes) {
  return words({data, i64(getByteSize(element)), i64(std::ssize(sizes)),
                words(sizes), zero(pointerType()), data});
}

Values AbiBuilder::pointees(Value value) {
  auto array = [&](Value data, int64_t elementBytes, Value count) {
    return words(
        {data, i64(elementBytes), i64(1), words(count), words(i64(1)), data});
  };
  if (isa<MemRefType>(value.getType()))
    return {view(value)};
  // The runtime may know the buffer around it.
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return {array(value, 1, i64(1))};
  if (!isa<UnrankedMemRefType>(value.getType()))
    return {};
  auto [rank, descriptor] = openUnranked(value);
  return {view(value),
          array(descriptor, sizeof(int64_t), add(mul(rank, 2), Sizes))};
}

Values AbiBuilder::sizes(MemRefType type, ValueRange dynamicSizes) {
  return getValueOrCreateConstantIndexOp(
      *this, getLoc(),
      getMixedValues(type.getShape(), dynamicSizes, getContext()));
}
