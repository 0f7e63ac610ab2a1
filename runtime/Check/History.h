// The earlier accesses to a buffer that a later one could race with.

#ifndef HEDDLE_RUNTIME_CHECK_HISTORY_H
#define HEDDLE_RUNTIME_CHECK_HISTORY_H

#include "Check/Timeline.h"
#include "Check/ZeroedMemory.h"
#include "heddle/Runtime/CheckAbi.h"

#include <optional>
#include <vector>

namespace heddle::runtime::check {

/// One access to some bytes of a 4-byte cell: its time, its site, and these.
using Record = uint64_t;

enum RecordBits : Record {
  /// Which of the cell's bytes.
  ByteMask = 0xF,
  /// As in abi::SiteFlags.
  KindShift = 4,
  IsWrite = abi::Writes << KindShift,
  IsAtomic = abi::Atomic << KindShift,
  /// A later write has changed the value.
  IsOutdated = 1 << 6,
  /// Neighbouring threads made the access, each to the next element. So a
  /// buffer of bytes needs no more records than one of words.
  IsStepped = 1 << 7,
  /// The next layer has a record for this cell too.
  HasMore = 1 << 8,
  SiteShift = 9,
};

/// Each layer is a flat array with one record for each cell. Most cells need
/// only one or two records, and the pages of other layers stay untouched.
class History {
public:
  static constexpr uint64_t kCellBytes = 4;
  static constexpr size_t kMaxLayers = 32;

  /// An access to many cells, which is not in the layers.
  struct Span {
    uint64_t offset, bytes;
    Record record;
  };

  Record *getLayer(const char *where, size_t layer, uint64_t bufferBytes) {
    if (layer == layers.size()) [[unlikely]]
      layers.emplace_back(
          where, (bufferBytes / kCellBytes + 1) * sizeof(Record),
          layer < 2 ? ZeroedMemory::Dense : ZeroedMemory::Sparse);
    return layers[layer].get<Record>();
  }

  std::vector<ZeroedMemory> layers;
  /// No record in the layers is later.
  Time latest = 0;
  /// The same for writes, in spans too.
  Time latestWrite = 0;
  std::vector<Span> spans;
  /// The number of an op that all the spans come before.
  std::optional<uint64_t> spansPrecede;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_HISTORY_H
