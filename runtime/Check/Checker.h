// The state of a checked run, and who may use it when.

#ifndef HEDDLE_RUNTIME_CHECK_CHECKER_H
#define HEDDLE_RUNTIME_CHECK_CHECKER_H

#include "Check/Listeners/Bounds.h"
#include "Check/Listeners/Convergence.h"
#include "Check/Listeners/Initialization.h"
#include "Check/Listeners/Lifetime.h"
#include "Check/Listeners/Limits.h"
#include "Check/Listeners/Placement.h"
#include "Check/Listeners/Races.h"
#include "Check/Permits.h"

#include <atomic>
#include <mutex>

namespace heddle::runtime::check {

/// A thread that runs host code.
struct HostThread {
  /// Its clock is what the thread has waited for.
  std::shared_ptr<Op> op;
  Agent agent;
};

/// One thread at a time uses the checker. A kernel's holds the lock for a whole
/// block, except as it polls.
struct Checker : World {
  /// Tells each listener in turn. A fault that an earlier one finds comes
  /// first.
  void notify(auto tell) {
    std::apply([&](auto &...each) { (tell(each), ...); }, listeners);
  }
  /// The same for an access, with all of the listeners inlined.
  template <typename... Each>
  [[gnu::always_inline]] static void notify(std::tuple<Each...> &all,
                                            Access &access) {
    (std::get<Each>(all).onAccess(access), ...);
  }

  HostThread &getHost();
  /// Ends the stretch of host code so far. Returns what comes before the next.
  Clock &renewHost();
  /// Gives `agent` the one time of an op that has no threads.
  void start(Agent &agent, Op &op);

  std::tuple<Bounds, Lifetime, Placement, Initialization, Races, Convergence,
             Limits>
      listeners{*this, *this, *this, *this, *this, *this, *this};
  Permits permits;
  std::mutex mutex;
  int64_t programFlags = 0;
  /// Whether host code may run beside other host code, or beside a kernel. From
  /// then on it takes the lock too, and its accesses are recorded.
  std::atomic<bool> isConcurrent = false;
  /// For BlockObserver::getProgress.
  uint64_t progress = 0;

private:
  std::deque<HostThread> hosts;
};

/// Set by heddleCheckBegin, and never destroyed.
inline constinit Checker *checker = nullptr;
/// Null outside kernels.
inline constinit thread_local Agent *kernelAgent = nullptr;
inline constinit thread_local HostThread *hostThread = nullptr;

/// The running thread's use of the checker, for one event.
class Turn {
public:
  Turn() : agent(kernelAgent) {
    if (agent)
      return;
    if (hostThread && !checker->isConcurrent.load(std::memory_order_relaxed))
      agent = &hostThread->agent;
    else
      takeForHost();
  }

  Agent *agent;

private:
  void takeForHost();

  std::unique_lock<std::mutex> lock;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_CHECKER_H
