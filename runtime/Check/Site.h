// An op of the program that sends events.

#ifndef HEDDLE_RUNTIME_CHECK_SITE_H
#define HEDDLE_RUNTIME_CHECK_SITE_H

#include "heddle/Runtime/CheckAbi.h"

namespace heddle::runtime::check {

struct Buffer;

struct Site {
  bool has(int64_t flag) const { return flags & flag; }

  const char *where;
  const char *text;
  int64_t size;
  int64_t flags;
  /// Its place in the table.
  uint64_t number;
  /// The buffer that it used last, and will likely use next. Never null.
  Buffer *recent;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_SITE_H
