// Orders host ops by their tokens. docs/runtime.md gives the rules.

#ifndef HEDDLE_RUNTIME_CPU_ORDERING_H
#define HEDDLE_RUNTIME_CPU_ORDERING_H

#include "heddle/Runtime/Abi.h"

#include <functional>

namespace heddle::runtime {

enum class OpKind {
  Launch,
  /// A launch that may never end until some later op has run.
  SpinningLaunch,
  /// A copy or a memset.
  Transfer,
  Alloc,
  Free,
  Wait,
};

using Work = std::function<void()>;

/// Returns once a blocking op may start.
void waitForTurn(OpKind kind, const abi::Order &order);

/// Arranges for the `work` of an async op, which may be empty, to run in turn.
abi::Token enqueue(OpKind kind, const abi::Order &order, Work work);

/// Returns once no async op of any thread is left.
void waitUntilIdle();

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_CPU_ORDERING_H
