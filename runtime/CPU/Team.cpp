// Lends the process's worker threads to one launch.

#include "CPU/Team.h"

#include "CPU/Processor.h"
#include "PerProcess.h"
#include "Threads.h"
#include "heddle/Runtime/Abi.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <sched.h>
#include <span>
#include <vector>

namespace heddle::runtime::cpu {
namespace {

// A waiting thread polls, then polls while it lets other threads have its core,
// and then sleeps. Launches in a loop thus find the workers awake.
constexpr int64_t kPollNanoseconds = 20'000;
constexpr int64_t kAwakeNanoseconds = 1'000'000;

/// A thread with a mailbox for one offer.
class alignas(128) Worker {
public:
  [[noreturn]] void serve(int64_t number) {
    for (;;) {
      uintptr_t offer;
      waitUntil([&] { return (offer = mailbox) != kIdle; });
      if (!mailbox.compare_exchange_strong(offer, offer | kAccepted))
        continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer carries a flag.
      reinterpret_cast<SharedWork *>(offer)->join(number);
      mailbox = kIdle;
      wake();
    }
  }

  bool offer(SharedWork &work) {
    uintptr_t idle = kIdle;
    if (!mailbox.compare_exchange_strong(idle, addressOf(work)))
      return false;
    wake();
    return true;
  }

  /// Returns once this worker is done with `work` for good.
  void withdraw(SharedWork &work) {
    uintptr_t offer = addressOf(work);
    if (mailbox != offer || !mailbox.compare_exchange_strong(offer, kIdle))
      waitUntil([&] { return mailbox != (addressOf(work) | kAccepted); });
  }

private:
  static constexpr uintptr_t kIdle = 0;
  static constexpr uintptr_t kAccepted = 1;

  static uintptr_t addressOf(SharedWork &work) {
    return reinterpret_cast<uintptr_t>(&work);
  }

  void waitUntil(auto condition) {
    for (int64_t start = roughNanoseconds(); !condition();) {
      int64_t waited = roughNanoseconds() - start;
      if (waited < kPollNanoseconds) {
        relax();
      } else if (waited < kAwakeNanoseconds) {
        sched_yield();
      } else {
        std::unique_lock lock(mutex);
        ++sleepers;
        // Poll again even if the offer that woke us is gone: more will follow.
        if (!condition())
          changed.wait(lock);
        --sleepers;
        start = roughNanoseconds();
      }
    }
  }

  void wake() {
    if (sleepers == 0)
      return;
    // A sleeper that has tested its condition holds the lock until it waits.
    mutex.lock();
    mutex.unlock();
    changed.notify_all();
  }

  /// kIdle, or the address of a SharedWork, with kAccepted once it is joined.
  std::atomic<uintptr_t> mailbox = kIdle;
  std::atomic<int> sleepers = 0;
  std::mutex mutex;
  std::condition_variable changed;
};

struct Workers {
  Workers() : all(heddleWorkerCount() - 1) {
    for (size_t i = 0; i < all.size(); ++i)
      pthread_detach(startThread([this, i] { all[i].serve(i + 1); }));
  }

  std::vector<Worker> all;
};

std::span<Worker> workers() { return getPerProcess<Workers>().all; }

} // namespace

Team::~Team() {
  for (int64_t i = 0; i < reach; ++i)
    workers()[i].withdraw(work);
}

void Team::recruit() {
  for (int64_t i = 0; wanted > 0 && i < std::ssize(workers()); ++i) {
    if (workers()[i].offer(work)) {
      --wanted;
      reach = std::max(reach, i + 1);
    }
  }
}

} // namespace heddle::runtime::cpu
