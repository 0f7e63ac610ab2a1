// The live records of one cell, taken out of the layers to be changed.

#ifndef HEDDLE_RUNTIME_CHECK_CELL_H
#define HEDDLE_RUNTIME_CHECK_CELL_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Cell {
public:
  Cell(World &world, Buffer &buffer, uint64_t index)
      : world(world), buffer(buffer), index(index) {}

  /// Calls `visit` with each record from `dead` on, oldest first, as the access
  /// of one thread.
  void forEachRecord(Time dead, auto visit) const {
    Record record = HasMore;
    for (size_t layer = 0; record & HasMore; ++layer) {
      record = buffer.history.layers[layer].get<Record>()[index];
      if (!(record & IsStepped)) {
        if (record >= dead)
          visit(record & ~HasMore);
        continue;
      }
      uint64_t bytes = world.getSite(record).size;
      Record piece = record & ~(HasMore | IsStepped | ByteMask);
      for (Record mask = (1U << bytes) - 1; mask & ByteMask;
           mask <<= bytes, piece += world.timeline.tick)
        if ((record & mask) && piece >= dead)
          visit(piece | (record & mask));
    }
  }

  /// Adds to what `store` will write.
  void keep(Record record) {
    Record mask = record & ByteMask;
    if (mask == ByteMask || (mask && !merge(record)))
      kept[numKept++] = record;
  }

  void store() {
    // The newest is never the one to go.
    if (numKept > History::kMaxLayers) {
      kept[History::kMaxLayers - 1] = kept[numKept - 1];
      numKept = History::kMaxLayers;
    }
    for (size_t layer = 0; layer < numKept; ++layer)
      buffer.history.getLayer(buffer.site->where, layer, buffer.size)[index] =
          kept[layer] | (layer + 1 < numKept ? HasMore : Record{0});
  }

private:
  /// Puts a record of part of the cell into one that is kept, if it fits.
  bool merge(Record record);
  /// As a stepped record, if it can be one.
  std::optional<Record> asStepped(Record record) const;

  World &world;
  Buffer &buffer;
  uint64_t index;
  size_t numKept = 0;
  Record kept[History::kMaxLayers * History::kCellBytes + 8];
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_CELL_H
