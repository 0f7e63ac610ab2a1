// Widens loads and stores, by the pattern of their addresses.

#include "Widener.h"

using namespace mlir;
using namespace heddle;

namespace {
/// Neighbouring lanes that access neighbouring elements, or all the same one.
struct Run {
  int64_t firstLane, length, offset;
  bool repeats;
};

/// An access whose lanes lie at known distances from lane 0.
class PatternAccess {
public:
  /// Fails unless the distances are whole elements.
  static std::optional<PatternAccess> get(CodeBuilder &b, const Shape &shape,
                                          int64_t width, Type element,
                                          Value original, Value first) {
    if (shape.isVarying())
      return std::nullopt;
    PatternAccess access(b, element, first, shape.distances(width));
    int64_t bytes = getByteSize(element);
    // LLVM packs vectors of other integers more tightly than arrays.
    if (element != getStorageType(element) ||
        llvm::any_of(access.offsets, [&](int64_t at) { return at % bytes; }))
      return std::nullopt;
    for (int64_t &offset : access.offsets)
      offset /= bytes;
    access.findRuns();
    while (auto gep = original.getDefiningOp<LLVM::GEPOp>())
      original = gep.getBase();
    access.hasSlack = original.getDefiningOp<BlockBufferOp>() &&
                      access.span * bytes <= BlockBufferOp::kSlackBytes;
    return access;
  }

  bool canLoad(Value mask) const {
    return !mask || hasSlack || runs.size() == 1 || (isDistinct && isNear()) ||
           (isDistinct && hasLongRuns());
  }

  Value load(Value mask) {
    if (hasSlack || (runs.size() == 1 && runs[0].repeats))
      mask = {};
    if (runs.size() > kFewRuns && isNear())
      return b.shuffle(loadRange(least, span, spreadOut(mask)), fromLeast());
    if (!hasLongRuns())
      return b.make<vector::FromElementsOp>(
          vectorOf(width()), llvm::map_to_vector(offsets, [&](int64_t at) {
            return b.load(element, address(at));
          }));
    Value result = b.zero(vectorOf(width()));
    for (const Run &run : runs) {
      Value piece =
          run.repeats
              ? b.make<vector::BroadcastOp>(
                    vectorOf(run.length), b.load(element, address(run.offset)))
              : loadRange(run.offset, run.length, slice(mask, run));
      result = b.createOrFold<vector::InsertStridedSliceOp>(
          piece, result, run.firstLane, int64_t{1});
    }
    return result;
  }

  bool canStore(Value mask) const {
    return isDistinct && (!mask || span == width() || hasLongRuns());
  }

  void store(Value value, Value mask) {
    if (span == width())
      return storeRange(least, b.shuffle(value, getOwners()), spreadOut(mask));
    if (hasLongRuns()) {
      for (const Run &run : runs)
        storeRange(run.offset, slice(value, run), slice(mask, run));
      return;
    }
    for (auto [lane, offset] : llvm::enumerate(offsets))
      b.store(b.make<vector::ExtractOp>(value, lane), address(offset));
  }

private:
  /// So few that separate loads beat one wide load and a permute.
  static constexpr size_t kFewRuns = 4;
  /// The most elements that a wide load reads for each that it needs.
  static constexpr int64_t kMaxWaste = 4;

  PatternAccess(CodeBuilder &b, Type element, Value first,
                SmallVector<int64_t> offsets)
      : b(b), element(element), first(first), offsets(std::move(offsets)) {}

  void findRuns() {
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

  int64_t width() const { return std::ssize(offsets); }
  bool isNear() const { return span <= kMaxWaste * width(); }
  bool hasLongRuns() const {
    return runs.size() <= std::max(kFewRuns, offsets.size() / 4);
  }
  VectorType vectorOf(int64_t size) { return VectorType::get(size, element); }
  Value address(int64_t offset) { return b.advance(first, element, offset); }

  SmallVector<int64_t> fromLeast() const {
    return llvm::map_to_vector(offsets, [&](int64_t at) { return at - least; });
  }

  /// The lane that accesses each element of the span, or else `width()`.
  SmallVector<int64_t> getOwners() const {
    SmallVector<int64_t> owners(span, width());
    for (auto [lane, position] : llvm::enumerate(fromLeast()))
      owners[position] = static_cast<int64_t>(lane);
    return owners;
  }

  /// The mask for the elements of the span.
  Value spreadOut(Value mask) {
    return mask ? b.createOrFold<vector::ShuffleOp>(
                      mask, b.zero(mask.getType()), getOwners())
                : mask;
  }

  Value slice(Value vector, const Run &run) {
    return vector ? b.shuffle(vector,
                              llvm::to_vector(llvm::seq(
                                  run.firstLane, run.firstLane + run.length)))
                  : vector;
  }

  Value loadRange(int64_t offset, int64_t size, Value mask) {
    if (!mask)
      return b.load(vectorOf(size), address(offset));
    return b.make<LLVM::MaskedLoadOp>(vectorOf(size), address(offset), mask,
                                      b.zero(vectorOf(size)),
                                      getByteSize(element));
  }

  void storeRange(int64_t offset, Value value, Value mask) {
    Value pointer = address(offset);
    if (!mask)
      b.store(value, pointer);
    else if (hasSlack)
      b.store(b.select(mask, value, b.load(value.getType(), pointer)), pointer);
    else
      b.make<LLVM::MaskedStoreOp>(value, pointer, mask, getByteSize(element));
  }

  CodeBuilder &b;
  Type element;
  /// The address of lane 0, from which `offsets` count elements.
  Value first;
  SmallVector<int64_t> offsets;
  SmallVector<Run> runs;
  int64_t least = 0;
  int64_t span = 0;
  /// No two lanes access one element.
  bool isDistinct = false;
  /// Idle lanes too lie in memory that only this core uses.
  bool hasSlack = false;
};
} // namespace

Value Widener::gather(Type element, Value pointers, Value mask) {
  ++numGathers;
  return b.make<LLVM::masked_gather>(
      vectorOf(element), pointers, mask ? mask : broadcast(b.boolean(true)),
      b.zero(vectorOf(element)), getByteSize(element));
}

Value Widener::emitLoad(LLVM::LoadOp op, Value mask) {
  Value pointer = op.getAddr();
  std::optional<PatternAccess> access = PatternAccess::get(
      b, shapes[pointer], width, op.getType(), pointer, scalar(pointer));
  if (!access || !access->canLoad(mask))
    return gather(op.getType(), vector(pointer), mask);
  if (!holds(pointer))
    return access->load(mask);
  return b
      .ifElse(
          holds(pointer), vectorOf(op.getType()),
          [&] { return Values{access->load(mask)}; },
          [&] { return emitLaneByLane(op, mask); })
      .front();
}

void Widener::emitStore(LLVM::StoreOp op, Value mask) {
  Value pointer = op.getAddr();
  // Mostly one lane is active here, and the loop visits only that.
  if (shapes[pointer].isUniform()) {
    emitLaneByLane(op, mask);
    return;
  }
  Type type = op.getValue().getType();
  Value value = vector(op.getValue());
  std::optional<PatternAccess> access = PatternAccess::get(
      b, shapes[pointer], width, type, pointer, scalar(pointer));
  if (!access || !access->canStore(mask)) {
    ++numGathers;
    b.make<LLVM::masked_scatter>(value, vector(pointer),
                                 mask ? mask : broadcast(b.boolean(true)),
                                 getByteSize(type));
    return;
  }
  auto store = [&] {
    access->store(value, mask);
    return Values();
  };
  if (holds(pointer))
    b.ifElse(holds(pointer), {}, store,
             [&] { return emitLaneByLane(op, mask); });
  else
    store();
}
