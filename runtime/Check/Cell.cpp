// The live records of one cell, taken out of the layers to be changed.

#include "Check/Cell.h"

namespace heddle::runtime::check {

std::optional<Record> Cell::asStepped(Record record) const {
  if (record & IsStepped)
    return record;
  Record mask = record & ByteMask;
  int64_t bytes = world.getSite(record).size;
  int first = std::countr_zero(mask);
  if (bytes < 1 || bytes > 2 || first % bytes != 0 ||
      mask >> first != (1U << bytes) - 1)
    return std::nullopt;
  return (record - first / bytes * world.timeline.tick) | IsStepped;
}

bool Cell::merge(Record record) {
  std::optional<Record> stepped = asStepped(record);
  for (Record &other : std::span(kept, numKept)) {
    if (((other ^ record) & ~ByteMask) == 0) {
      other |= record;
      return true;
    }
    std::optional<Record> otherStepped =
        stepped ? asStepped(other) : std::nullopt;
    if (otherStepped && ((*otherStepped ^ *stepped) & ~ByteMask) == 0) {
      other = *otherStepped | *stepped;
      return true;
    }
  }
  return false;
}

} // namespace heddle::runtime::check
