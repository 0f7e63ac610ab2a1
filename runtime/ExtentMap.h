// A map from ranges of addresses that do not overlap.

#ifndef HEDDLE_RUNTIME_EXTENTMAP_H
#define HEDDLE_RUNTIME_EXTENTMAP_H

#include "Strided.h"

#include <map>

namespace heddle::runtime {

template <typename T>
class ExtentMap {
public:
  struct Entry {
    Extent extent;
    T value;
  };

  Entry &insert(Extent extent, T value) {
    return entries.insert_or_assign(extent.end, Entry{extent, std::move(value)})
        .first->second;
  }
  void erase(const Entry &entry) { entries.erase(uintptr_t{entry.extent.end}); }

  /// The lowest entry that overlaps `extent`, or null.
  Entry *find(Extent extent) {
    auto found = entries.upper_bound(extent.begin);
    return found != entries.end() && found->second.extent.begin < extent.end
               ? &found->second
               : nullptr;
  }
  Entry *find(uintptr_t address) { return find({address, address + 1}); }

  void forEach(auto visit) {
    for (auto &[end, entry] : entries)
      visit(entry);
  }

private:
  /// By their ends.
  std::map<uintptr_t, Entry> entries;
};

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_EXTENTMAP_H
