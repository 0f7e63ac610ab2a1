// Loads and stores whose lanes lie at known distances from lane 0.

#include "PatternAccess.h"
#include "heddle/Analysis/Addresses.h"

using namespace mlir;
using namespace heddle;

/// So few that separate loads beat one wide load and a permute.
static constexpr size_t kFewRuns = 4;
/// The most elements that a wide access covers for each that it needs.
static constexpr int64_t kMaxWaste = 4;

PatternAccess::PatternAccess(CodeBuilder &b, Type element, Value first,
                             Offsets lanes)
    : b(b), element(element), first(first), offsets(std::move(lanes)) {
  for (auto [lane, offset] : llvm::enumerate(offsets)) {
    Run *last = runs.empty() ? nullptr : &runs.back();
    if (last && last->length == 1)
      last->repeats = offset == last->offset;
    if (last && offset == last->offset + (last->repeats ? 0 : last->length))
      ++last->length;
    else
      runs.push_back({static_cast<int64_t>(lane), 1, offset, false});
  }
  auto [low, high] = std::ranges::minmax(offsets);
  least = low;
  span = high - low + 1;
  isDistinct = llvm::DenseSet<int64_t>(llvm::from_range, offsets).size() ==
               offsets.size();
}

std::optional<PatternAccess> PatternAccess::get(CodeBuilder &b,
                                                const Shape &shape,
                                                int64_t width, Type element,
                                                Value original, Value first) {
  // LLVM packs vectors of other integers more tightly than arrays.
  if (shape.isVarying() || element != getStorageType(element))
    return std::nullopt;
  int64_t bytes = getByteSize(element);
  Offsets offsets = shape.distances(width);
  for (int64_t &offset : offsets) {
    if (offset % bytes != 0 || !llvm::isInt<48>(offset))
      return std::nullopt;
    offset /= bytes;
  }
  PatternAccess access(b, element, first, std::move(offsets));
  access.hasSlack = isInBlockBuffer(original) &&
                    access.span * bytes <= BlockBufferOp::kSlackBytes;
  if (access.hasSlack && access.runs.size() > 1)
    access.alignWindow(shape);
  return access;
}

void PatternAccess::alignWindow(const Shape &shape) {
  constexpr int64_t kBytes = BlockBufferOp::kAlignment;
  int64_t bytes = getByteSize(element);
  if (shape.getAlignment() < llvm::Log2_64(kBytes) ||
      shape.offset(0) % bytes != 0 || kBytes % bytes != 0)
    return;
  int64_t before = ((shape.offset(0) + least * bytes) & (kBytes - 1)) / bytes;
  least -= before;
  span =
      llvm::divideCeilSigned((span + before) * bytes, kBytes) * kBytes / bytes;
}

bool PatternAccess::isNear() const { return span <= kMaxWaste * width(); }

bool PatternAccess::hasLongRuns() const {
  return runs.size() <= std::max<size_t>(1, offsets.size() / 4);
}

bool PatternAccess::hasStride(int64_t count) const {
  return llvm::all_of(llvm::seq(width()), [&](int64_t lane) {
    return offsets[lane] == lane * count;
  });
}

bool PatternAccess::canLoad(Value mask) const {
  return !mask || hasSlack || runs.size() == 1 ||
         (isDistinct && (isNear() || hasLongRuns()));
}

Value PatternAccess::load(Value mask) {
  if (hasSlack || (runs.size() == 1 && runs[0].repeats))
    mask = {};
  if (isNear() && (runs.size() > kFewRuns || !hasLongRuns()))
    return b.shuffle(loadRange(least, span, spreadOut(mask)), getPositions());
  if (!hasLongRuns())
    return b.make<vector::FromElementsOp>(
        vectorOf(width()), llvm::map_to_vector(offsets, [&](int64_t at) {
          return b.load(element, address(at));
        }));
  return b.join(llvm::map_to_vector(runs, [&](const Run &run) -> Value {
    if (run.repeats)
      return b.make<vector::BroadcastOp>(vectorOf(run.length),
                                         b.load(element, address(run.offset)));
    return loadRange(run.offset, run.length, slice(mask, run));
  }));
}

bool PatternAccess::canStore(Value mask) const {
  return isDistinct && (!mask || isNear() || hasLongRuns());
}

void PatternAccess::store(Value value, Value mask) {
  if (span == width())
    return storeRange(least, spreadOut(value), spreadOut(mask));
  if (isNear() && (runs.size() > kFewRuns || !hasLongRuns())) {
    Value active =
        mask ? mask : b.integer(VectorType::get(width(), b.getI1Type()), 1);
    return storeRange(least, spreadOut(value), spreadOut(active));
  }
  if (hasLongRuns()) {
    for (const Run &run : runs)
      storeRange(run.offset, slice(value, run), slice(mask, run));
    return;
  }
  for (auto [lane, offset] : llvm::enumerate(offsets))
    b.store(b.make<vector::ExtractOp>(value, lane), address(offset));
}

PatternAccess::Offsets PatternAccess::getPositions() const {
  return llvm::map_to_vector(offsets, [&](int64_t at) { return at - least; });
}

Value PatternAccess::spreadOut(Value vector) {
  if (!vector)
    return vector;
  Offsets owners(span, width());
  for (auto [lane, position] : llvm::enumerate(getPositions()))
    owners[position] = static_cast<int64_t>(lane);
  return b.createOrFold<vector::ShuffleOp>(vector, b.zero(vector.getType()),
                                           owners);
}

Value PatternAccess::slice(Value vector, const Run &run) {
  return vector ? b.slice(vector, run.firstLane, run.length) : vector;
}

Value PatternAccess::loadRange(int64_t offset, int64_t size, Value mask) {
  return loadVector(b, vectorOf(size), address(offset), mask);
}

void PatternAccess::storeRange(int64_t offset, Value value, Value mask) {
  Value pointer = address(offset);
  if (mask && hasSlack)
    b.store(b.select(mask, value, b.load(value.getType(), pointer)), pointer);
  else
    storeVector(b, value, pointer, mask);
}
