// What threads compute together when they meet at a site.

#ifndef HEDDLE_RUNTIME_CPU_COLLECTIVES_H
#define HEDDLE_RUNTIME_CPU_COLLECTIVES_H

#include "heddle/Runtime/Abi.h"

#include <functional>
#include <span>

namespace heddle::runtime::cpu {

/// One thread's part in a meeting.
struct Request {
  /// In a Gather, `value` is an array with an element of `bytes` for each lane.
  /// The thread has filled in its own, and gets the others'.
  /// An Until is no meeting: the thread waits for its `condition`.
  enum Kind { Sync, Exchange, Reduce, Gather, Until };

  Kind kind = Sync;
  abi::Scope scope = abi::SubgroupScope;
  /// The thread's linear id, and its lane.
  int32_t thread = 0;
  int32_t lane = 0;
  void *value = nullptr;
  int64_t bytes = 0;
  int32_t sourceLane = 0;
  abi::Combiner combine = nullptr;
  int32_t clusterSize = 0;
  int32_t clusterStride = 0;
  /// The lanes that a Gather waits for, unless they have returned. If none, it
  /// takes those that come.
  uint32_t members = 0;
  const char *where = nullptr;
  const std::function<bool()> *condition = nullptr;
};

/// Serves the requests of the threads that meet, which come in thread order.
void serve(std::span<const Request *const> requests);

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_COLLECTIVES_H
