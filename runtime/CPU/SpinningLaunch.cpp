// Runs launches whose blocks may wait for each other by polling memory.

#include "CPU/SpinningLaunch.h"

#include "CPU/BlockRunner.h"
#include "CPU/Processor.h"
#include "CPU/Team.h"
#include "Diagnostics.h"
#include "Threads.h"

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <condition_variable>
#include <mutex>
#include <sched.h>

namespace heddle::runtime::cpu {
namespace {

constexpr int64_t kMaxResidentBlocks = 1024;
constexpr int64_t kPatienceNanoseconds = 10'000'000'000;
constexpr int64_t kPollsPerYield = 16;
constexpr int64_t kPollsPerStall = 256;

class SpinningLaunch;

/// The block that this thread is running.
struct RunningBlock {
  SpinningLaunch *launch = nullptr;
  int64_t polls = 0;
  /// How many blocks had started when it was last counted as stalled.
  int64_t countedAt = 0;
};
constinit thread_local RunningBlock running;

class SpinningLaunch final : SharedWork {
public:
  explicit SpinningLaunch(const Launch &launch)
      : launch(launch), numBlocks(launch.numBlocks()) {}

  void run() {
    {
      Team team(*this, std::min(heddleWorkerCount(), numBlocks) - 1);
      team.recruit();
      work();
    }
    std::unique_lock lock(mutex);
    extrasDone.wait(lock, [&] { return numExtras == 0; });
  }

  /// Doubles the threads once every running block has stalled since the last
  /// one started: what they wait for may be a block that has no thread.
  void noteStall(RunningBlock &block) {
    int64_t started = nextBlock;
    if (started >= numBlocks)
      return;
    if (started == block.countedAt)
      return verifyProgress(started);
    block.countedAt = started;
    std::unique_lock lock(mutex);
    if (started < stalledAt)
      return;
    numStalled = started == stalledAt ? numStalled + 1 : 1;
    stalledAt = started;
    if (numStalled < numThreads)
      return;
    int64_t more = std::min({numThreads.load(), numBlocks - started,
                             kMaxResidentBlocks - numThreads});
    if (more <= 0) {
      stuckSince = roughNanoseconds();
      stuckAt = started;
      return;
    }
    numThreads += more;
    numExtras += more;
    lock.unlock();
    for (int64_t i = 0; i < more; ++i)
      runConcurrently([this] { workAsExtra(); });
  }

private:
  /// A GPU would hang too, if it had no room for the rest of the grid.
  void verifyProgress(int64_t started) const {
    if (started == stuckAt &&
        roughNanoseconds() - stuckSince > kPatienceNanoseconds)
      fail(launch.kernel.where,
           "kernel '%s' would hang: its first %" PRId64 " blocks all wait, and "
           "the other %" PRId64 " cannot start until some end",
           launch.kernel.name, started, numBlocks - started);
  }

  void join(int64_t) override {
    ++numThreads;
    work();
  }

  void workAsExtra() {
    work();
    std::lock_guard lock(mutex);
    if (--numExtras == 0)
      extrasDone.notify_one();
  }

  void work() {
    BlockRunner runner(launch);
    for (int64_t block; (block = nextBlock++) < numBlocks;) {
      running = {this};
      runner.run(block, block + 1);
    }
    running = {};
  }

  const Launch &launch;
  const int64_t numBlocks;
  std::atomic<int64_t> nextBlock = 0;
  /// While blocks are left to start, each of these runs one or is about to.
  std::atomic<int64_t> numThreads = 1;

  std::mutex mutex;
  std::condition_variable extrasDone;
  int64_t numExtras = 0;
  /// How many blocks have stalled while `nextBlock` was `stalledAt`.
  int64_t numStalled = 0;
  int64_t stalledAt = 0;
  /// When all had stalled with no room for more, and `nextBlock` at that time.
  std::atomic<int64_t> stuckSince = 0, stuckAt = 0;
};

} // namespace

void runSpinning(const Launch &launch) { SpinningLaunch(launch).run(); }

void backOff() {
  if (++running.polls % kPollsPerYield != 0)
    return relax();
  // What it polls for may never come.
  Call::stopIfFailed();
  if (running.launch && running.polls % kPollsPerStall == 0)
    running.launch->noteStall(running);
  sched_yield();
}

} // namespace heddle::runtime::cpu
