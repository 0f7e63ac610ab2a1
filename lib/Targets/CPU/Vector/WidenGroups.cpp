// Widens a thread's accesses to neighbouring elements as one, with a transpose.

#include "Widener.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

/// A transpose works on vectors of at most this size.
static constexpr int64_t kPieceBytes = 64;

/// Every `stride`-th element from `first` on.
static SmallVector<int64_t> every(int64_t stride, int64_t first,
                                  int64_t count) {
  return llvm::map_to_vector(llvm::seq(count),
                             [&](int64_t i) { return first + i * stride; });
}

static int64_t getSize(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// `pieces` hold one record after another; the results hold one field each.
static Values toFields(CodeBuilder &b, Values pieces) {
  int64_t count = std::ssize(pieces);
  int64_t size = getSize(pieces.front());
  if (!llvm::isPowerOf2_64(count)) {
    Value all = b.join(pieces);
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t field) {
      return b.shuffle(all, every(count, field, size));
    });
  }
  for (int64_t round = 1; round < count; round *= 2) {
    Values next;
    for (int64_t parity : {0, 1})
      for (int64_t i = 0; i < count; i += 2)
        next.push_back(b.make<vector::ShuffleOp>(pieces[i], pieces[i + 1],
                                                 every(2, parity, size)));
    pieces = next;
  }
  return pieces;
}

/// The inverse of toFields, as one vector.
static Value toRecords(CodeBuilder &b, Values fields) {
  int64_t count = std::ssize(fields);
  int64_t size = getSize(fields.front());
  auto zip = [&](int64_t ways) {
    return llvm::map_to_vector(llvm::seq(ways * size), [&](int64_t i) {
      return i % ways * size + i / ways;
    });
  };
  if (!llvm::isPowerOf2_64(count))
    return b.shuffle(b.join(fields), zip(count));
  SmallVector<int64_t> pairs = zip(2);
  for (int64_t round = 1; round < count; round *= 2) {
    Values next;
    for (int64_t i : llvm::seq(count / 2))
      for (int64_t first : {int64_t{0}, size})
        next.push_back(
            b.make<vector::ShuffleOp>(fields[i], fields[i + count / 2],
                                      ArrayRef(pairs).slice(first, size)));
    fields = next;
  }
  return b.join(fields);
}

namespace {
/// The records that a group covers, one in each lane.
struct Records {
  /// Loads them into fields, or stores `fields`.
  Values transfer(ValueRange fields) {
    int64_t lanes = std::gcd(
        width, std::max<int64_t>(
                   1, llvm::PowerOf2Ceil(kPieceBytes / getByteSize(element))));
    SmallVector<Values> loaded(fields.empty() ? length : 0);
    for (int64_t first = 0; first < width; first += lanes) {
      if (fields.empty())
        for (auto [field, piece] :
             llvm::zip(loaded, toFields(b, load(first, lanes))))
          field.push_back(piece);
      else
        store(first, toRecords(b, llvm::map_to_vector(fields, [&](Value field) {
                                 return b.slice(field, first, lanes);
                               })));
    }
    return llvm::map_to_vector(
        loaded, [&](const Values &pieces) { return b.join(pieces); });
  }

  /// The mask for the elements of the records from lane `first` on.
  Value getMask(int64_t first, int64_t elements) {
    if (!mask)
      return mask;
    return b.shuffle(mask,
                     llvm::map_to_vector(llvm::seq(elements), [&](int64_t i) {
                       return first + i / length;
                     }));
  }

  Values load(int64_t first, int64_t lanes) {
    Values parts;
    for (int64_t lane = 0; lane < lanes; lane += isDense ? lanes : 1) {
      int64_t size = isDense ? lanes * length : length;
      parts.push_back(loadVector(b, VectorType::get(size, element),
                                 getAddress(first + lane),
                                 getMask(first, size)));
    }
    Value all = b.join(parts);
    return llvm::map_to_vector(llvm::seq(length), [&](int64_t piece) {
      return b.slice(all, piece * lanes, lanes);
    });
  }

  void store(int64_t first, Value all) {
    int64_t size = isDense ? getSize(all) : length;
    for (int64_t at = 0; at < getSize(all); at += size)
      storeVector(b, b.slice(all, at, size), getAddress(first + at / length),
                  getMask(first, size));
  }

  CodeBuilder &b;
  Type element;
  int64_t width, length;
  std::function<Value(int64_t lane)> getAddress;
  /// Each record follows that of the lane before. Only then may there be a
  /// mask.
  bool isDense = false;
  Value mask = {};
};
} // namespace

bool Widener::isWorthGrouping(const Access &access) {
  if (access.type != getStorageType(access.type) ||
      !access.type.isIntOrFloat() || width % 4 != 0)
    return false;
  std::optional<PatternAccess> pattern = PatternAccess::get(
      b, shapes[access.pointer], width, access.type, access.pointer, {});
  return !pattern || !pattern->hasLongRuns();
}

void Widener::emitGroup(const AccessGroup &group, Value mask) {
  const Access &anchor = group.getAnchor().access;
  int64_t start = -group.getAnchor().position;
  Type element = anchor.type;
  Values stored(anchor.isStore ? group.length : 0);
  if (anchor.isStore)
    for (auto [access, position] : group.members)
      stored[position] = vector(access.op->getOperand(0));

  Records records = {b, element, width, group.length, {}};
  auto fromPointers = [&] {
    Value pointers = b.advance(vector(anchor.pointer), element, start);
    if (mask)
      pointers = b.make<LLVM::SelectOp>(
          mask, pointers, broadcast(b.stackSlot(element, group.length)));
    // Scalars come sooner out of memory than out of a vector.
    Value slot = b.stackSlot(pointers.getType());
    b.make<LLVM::StoreOp>(pointers, slot, 0, /*isVolatile=*/true);
    records.getAddress = [&](int64_t lane) {
      return b.load(b.pointerType(), b.advance(slot, b.pointerType(), lane));
    };
    return records.transfer(stored);
  };
  std::optional<PatternAccess> pattern = getPattern(anchor);
  bool isDense = pattern && pattern->hasStride(group.length);
  auto fromPattern = [&] {
    Records known = records;
    SmallVector<int64_t> distances = shapes[anchor.pointer].distances(width);
    Value first = b.advance(scalar(anchor.pointer), element, start);
    known.getAddress = [&](int64_t lane) {
      return b.advance(first, b.getI8Type(), distances[lane]);
    };
    known.isDense = isDense;
    known.mask = mask;
    return known.transfer(stored);
  };
  auto byMembers = [&] {
    Values fields(anchor.isStore ? 0 : group.length);
    for (int64_t position : llvm::seq(group.length)) {
      Value pointers =
          b.advance(vector(anchor.pointer), element, start + position);
      if (anchor.isStore)
        scatter(stored[position], pointers, mask);
      else
        fields[position] = gather(element, pointers, mask);
    }
    return fields;
  };

  Values fields;
  if (!pattern || (mask && !isDense))
    fields = fromPointers();
  else if (Value isRight = holds(anchor.pointer))
    fields = b.ifElse(
        isRight,
        SmallVector<Type>(anchor.isStore ? 0 : group.length, vectorOf(element)),
        fromPattern, byMembers);
  else
    fields = fromPattern();
  if (!anchor.isStore)
    for (auto [access, position] : group.members)
      define(access.op->getResults(), fields[position]);
}
