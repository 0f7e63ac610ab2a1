// What the current thread is running, for error messages.

#ifndef HEDDLE_RUNTIME_ACTIVITY_H
#define HEDDLE_RUNTIME_ACTIVITY_H

#include "heddle/Runtime/Abi.h"

namespace heddle::runtime {

/// Describes the thread's work for as long as it lives. Activities do not nest.
struct Activity {
  /// A host op that touches the program's memory.
  explicit Activity(const char *where) : where(where) { current = this; }
  Activity(const abi::Kernel &kernel, const abi::Context &context)
      : where(kernel.where), kernel(&kernel), context(&context) {
    current = this;
  }
  Activity(const Activity &) = delete;
  ~Activity() { current = nullptr; }

  const char *where;
  const abi::Kernel *kernel = nullptr;
  const abi::Context *context = nullptr;

  /// Null in the program's own host code.
  static inline constinit thread_local const Activity *current = nullptr;
};

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_ACTIVITY_H
