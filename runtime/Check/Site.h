// An op of the program that sends events.

#ifndef HEDDLE_RUNTIME_CHECK_SITE_H
#define HEDDLE_RUNTIME_CHECK_SITE_H

#include "heddle/Runtime/CheckAbi.h"

namespace heddle::runtime::check {

struct Buffer;

struct Site {
  bool has(int64_t flag) const { return flags & flag; }
  /// Whether what `load` gives may decide if this runs, or at which address.
  bool heeds(const Site &load) const {
    return load.has(abi::NeedsValue) && load.source / 64 == source / 64 &&
           (sources >> load.source % 64 & 1);
  }

  const char *where;
  const char *text;
  int64_t size;
  int64_t flags;
  int64_t source;
  uint64_t sources;
  /// Its place in the table.
  uint64_t number;
  /// The buffer that it used last, and will likely use next. Never null.
  Buffer *recent;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_SITE_H
