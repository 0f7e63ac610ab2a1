// What the current thread is running, for error messages.

#ifndef HEDDLE_RUNTIME_ACTIVITY_H
#define HEDDLE_RUNTIME_ACTIVITY_H

#include "heddle/Runtime/Abi.h"

namespace heddle::runtime {

struct Occupation {
  const char *where = nullptr;
  const abi::Kernel *kernel = nullptr;
  const abi::Context *context = nullptr;
};

/// Describes the thread's work for as long as it lives. An inner one ends the
/// outer too.
struct Activity {
  /// A host op.
  explicit Activity(const char *where) { current = {.where = where}; }
  Activity(const abi::Kernel &kernel, const abi::Context &context) {
    current = {kernel.where, &kernel, &context};
  }
  Activity(const Activity &) = delete;
  ~Activity() { current = {}; }

  /// Empty in the program's own host code. It is kept off the stack, which a
  /// kernel that overruns a buffer may have overwritten.
  static inline constinit thread_local Occupation current;
};

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_ACTIVITY_H
