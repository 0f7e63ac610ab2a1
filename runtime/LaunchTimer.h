// Tells the listener of heddleListenToLaunches about a launch.

#ifndef HEDDLE_RUNTIME_LAUNCHTIMER_H
#define HEDDLE_RUNTIME_LAUNCHTIMER_H

#include "heddle/Runtime/Abi.h"

#include <chrono>

namespace heddle::runtime {

/// The launch lasts as long as this does.
class LaunchTimer {
public:
  explicit LaunchTimer(const abi::Kernel &kernel)
      : kernel(kernel), start(listener ? now() : 0) {}
  LaunchTimer(const LaunchTimer &) = delete;
  ~LaunchTimer() {
    if (listener)
      listener(&kernel, start, now());
  }

  static inline constinit void (*listener)(const abi::Kernel *, int64_t,
                                           int64_t) = nullptr;

private:
  static int64_t now() {
    return std::chrono::nanoseconds(
               std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }

  const abi::Kernel &kernel;
  int64_t start;
};

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_LAUNCHTIMER_H
