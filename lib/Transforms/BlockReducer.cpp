// Builds a gpu.all_reduce that all threads of the block reach.

#include "BlockReducer.h"

using namespace mlir;
using namespace heddle;

/// Up to this many, wide loads of all the partial results beat more shuffles.
static constexpr int64_t kMaxGatheredInTree = 8;

Lanes heddle::getExistingLanes(BlockSize block, int64_t subgroupSize) {
  if (block.maxThreads() < subgroupSize)
    return Lanes::Few;
  return block.isMultipleOf(subgroupSize) ? Lanes::All : Lanes::Unknown;
}

BlockReducer::BlockReducer(gpu::AllReduceOp op, SubgroupTraits traits,
                           bool isProtected)
    : SubgroupBuilder(op, traits), op(op), block(BlockSize::of(getFunction())),
      subgroups(llvm::divideCeilSigned(block.maxThreads(), traits.size)),
      lanes(getExistingLanes(block, traits.size)), isProtected(isProtected),
      alternates(!isProtected && isa<gpu::GPUFuncOp>(getFunction())) {}

BlockReducer::Slots BlockReducer::makeSlots(Type element, Value row) {
  MemRefType type = workgroupType(
      {alternates ? 2 : 1, static_cast<int64_t>(llvm::PowerOf2Ceil(subgroups))},
      element);
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*getFunction()))
    return {kernel.addWorkgroupAttribution(type, getLoc()), row};
  return {make<memref::AllocOp>(type), row};
}

/// With two rows, a thread that writes has passed the barrier of the run after
/// the one that last read the row. So one barrier in each run is enough.
Value BlockReducer::pickRow() {
  if (!alternates)
    return index(0);
  CodeBuilder entry(getLoc(), &getFunction().front());
  Value turn = entry.make<memref::AllocaOp>(MemRefType::get({}, getI32Type()));
  entry.make<memref::StoreOp>(entry.i32(0), turn);
  Value row = make<memref::LoadOp>(turn);
  make<memref::StoreOp>(make<arith::XOrIOp>(row, i32(1)), turn);
  return castInteger(row, getIndexType());
}

Value BlockReducer::subgroupCount() {
  return udiv(add(threadCount(), traits.size - 1), traits.size);
}

void BlockReducer::publish(Value value, Slots slots) {
  ifThen(compare(Predicate::eq, make<gpu::LaneIdOp>(IntegerAttr()), 0), [&] {
    make<memref::StoreOp>(
        value, slots.buffer,
        ValueRange{slots.row, make<gpu::SubgroupIdOp>(IntegerAttr())});
  });
}

Value BlockReducer::fetch(Slots slots, Value subgroup) {
  return make<memref::LoadOp>(slots.buffer, ValueRange{slots.row, subgroup});
}

Value BlockReducer::gatherInTree(Slots slots) {
  Values parts =
      llvm::map_to_vector(llvm::seq(subgroups), [&](int64_t subgroup) {
        return fetch(slots, index(subgroup));
      });
  for (size_t step = 1; step < parts.size(); step *= 2)
    for (size_t i = 0; i + step < parts.size(); i += 2 * step)
      parts[i] = combine(*this, op, parts[i], parts[i + step]);
  return parts.front();
}

/// Each subgroup reduces the partial results again. It must be whole.
Value BlockReducer::gatherInLanes(Slots slots) {
  Type type = op.getType();
  int64_t width = isNative(type)
                      ? traits.size
                      : static_cast<int64_t>(llvm::PowerOf2Ceil(subgroups));
  Value subgroup = urem(make<gpu::LaneIdOp>(IntegerAttr()), width);
  std::optional<gpu::AllReduceOperation> kind = op.getOp();
  if (!kind || (block.threads() && subgroups == width))
    return reduce(fetch(slots, subgroup), Lanes::All, width);
  Values part = ifElse(
      compare(Predicate::ult, subgroup, subgroupCount()), type,
      [&] { return Values{fetch(slots, subgroup)}; },
      [&] { return Values{getIdentity(*this, *kind, type)}; });
  return reduce(part.front(), Lanes::All, width);
}

Value BlockReducer::gatherInLoop(Slots slots) {
  Value first = fetch(slots, index(0));
  return forLoop(index(1), subgroupCount(), index(1), first,
                 [&](Value subgroup, ValueRange total) {
                   return Values{
                       combine(*this, op, total[0], fetch(slots, subgroup))};
                 })
      .front();
}

Value BlockReducer::gather(Slots slots) {
  if (block.threads() && subgroups <= kMaxGatheredInTree)
    return gatherInTree(slots);
  // A region has no identity for the lanes that are left over.
  bool fillsLanes =
      op.getOp() || (block.threads() && llvm::isPowerOf2_64(subgroups));
  if (!fillsLanes || subgroups > traits.size ||
      (block.threads() && lanes != Lanes::All))
    return gatherInLoop(slots);
  if (lanes == Lanes::All)
    return gatherInLanes(slots);
  return ifElse(
             compare(Predicate::eq, urem(threadCount(), traits.size), 0),
             op.getType(), [&] { return Values{gatherInLanes(slots)}; },
             [&] { return Values{gatherInLoop(slots)}; })
      .front();
}

/// Each subgroup also says whether it has a result at all.
Value BlockReducer::buildWithoutIdentity(Value predicate, Value row) {
  Type type = op.getType();
  Slots values = makeSlots(type, row);
  Slots flags = makeSlots(getI1Type(), row);
  Value own = make<gpu::SubgroupIdOp>(IntegerAttr());
  ifThen(predicate, [&] {
    // All lanes store the same value.
    make<memref::StoreOp>(reduce(op.getValue(), Lanes::Unknown), values.buffer,
                          ValueRange{row, own});
  });
  publish(make<gpu::SubgroupReduceOp>(predicate, gpu::AllReduceOperation::OR,
                                      /*uniform=*/true),
          flags);
  make<gpu::BarrierOp>();

  auto takeIn = [&](Value subgroup, Value total, Value hasTotal) {
    Value part = fetch(values, subgroup);
    return ifElse(
               hasTotal, type,
               [&] { return Values{combine(*this, op, total, part)}; },
               [&] { return Values{part}; })
        .front();
  };
  return forLoop(index(0), subgroupCount(), index(1),
                 {op.getValue(), boolean(false)},
                 [&](Value subgroup, ValueRange state) {
                   return ifElse(
                       fetch(flags, subgroup), state.getTypes(),
                       [&] {
                         return Values{takeIn(subgroup, state[0], state[1]),
                                       boolean(true)};
                       },
                       [&] { return Values(state); });
                 })
      .front();
}

Value BlockReducer::build(Value predicate) {
  Value row = pickRow();
  Value value = op.getValue();
  std::optional<gpu::AllReduceOperation> kind = op.getOp();
  if (predicate && !kind)
    return buildWithoutIdentity(predicate, row);
  if (predicate && kind)
    value = select(predicate, value, getIdentity(*this, *kind, op.getType()));

  Slots slots = makeSlots(op.getType(), row);
  publish(reduce(value, lanes), slots);
  make<gpu::BarrierOp>();
  Value result = gather(slots);
  if (!isProtected && !alternates)
    make<gpu::BarrierOp>();
  return result;
}
