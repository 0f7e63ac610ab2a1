// Spreads the blocks of a launch over threads.

#include "CPU/Launch.h"

#include "CPU/BlockRunner.h"
#include "CPU/Processor.h"
#include "CPU/Team.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace heddle::runtime::cpu {
namespace {

/// The least work that repays bringing in one more thread.
constexpr double kNanosecondsPerThread = 2'000;
/// A launch that was taken for tiny gets help once it has run for this long.
constexpr int64_t kAloneNanoseconds = 10'000;

/// Kernel::history, as the nanoseconds that a block takes; zero if not known.
class BlockCost {
public:
  explicit BlockCost(abi::Kernel &kernel) : history(kernel.history) {}

  double get() const {
    return std::bit_cast<double>(history.load(std::memory_order_relaxed));
  }

  /// Rises at once but falls slowly, since to take a long launch for a short
  /// one costs far more than the reverse.
  void learn(int64_t nanoseconds, int64_t blocks) {
    double cost = std::max<double>(nanoseconds, 1) / blocks;
    history.store(std::bit_cast<int64_t>(std::max(cost, get() / 2)),
                  std::memory_order_relaxed);
  }

private:
  std::atomic_ref<int64_t> history;
};

/// A range of blocks, cut into one share for each thread. A thread starts on
/// the same share in every launch, whose data may still be in its cache, and
/// then helps with the others.
class SharedBlocks final : SharedWork {
public:
  SharedBlocks(const Launch &launch, int64_t begin, int64_t numThreads)
      : launch(launch), numThreads(numThreads),
        numShares(std::min(numThreads, kMaxShares)) {
    auto [size, extra] = std::div(launch.numBlocks() - begin, numShares);
    if (launch.kernel.flags & abi::FusesBlocks)
      shortestRun = std::max<int64_t>(kFusedThreads / launch.shape.block[0], 1);
    longestRun = std::max(size / kLeastRunsPerShare, shortestRun);
    for (int64_t i = 0; i < numShares; ++i) {
      shares[i].next = begin;
      shares[i].end = begin += size + (i < extra);
    }
  }

  /// Returns the time that all the threads together spent.
  int64_t run() {
    {
      Team team(*this, numThreads - 1);
      team.recruit();
      work(0, [&] { team.recruit(); });
    }
    return busyNanoseconds;
  }

private:
  static constexpr int64_t kMaxShares = 128;
  static constexpr int64_t kLeastRunsPerShare = 16;
  static constexpr int64_t kFusedThreads = 2 * abi::kSubgroupSize;

  struct alignas(128) Share {
    int64_t next;
    int64_t end;
  };

  void join(int64_t worker) override {
    work(worker, [] {});
  }

  void work(int64_t worker, auto afterRun) {
    BlockRunner runner(launch);
    int64_t start = roughNanoseconds();
    for (int64_t i = 0; i < numShares; ++i) {
      Share &share = shares[(worker + i) % numShares];
      std::atomic_ref next(share.next);
      for (int64_t begin = next; begin < share.end;) {
        // Runs shrink towards the end, so that the threads finish together.
        int64_t end =
            std::min(share.end, begin + std::clamp((share.end - begin) / 4,
                                                   shortestRun, longestRun));
        if (!next.compare_exchange_weak(begin, end))
          continue;
        runner.run(begin, end);
        afterRun();
        begin = next;
      }
    }
    busyNanoseconds += roughNanoseconds() - start;
  }

  const Launch &launch;
  int64_t numThreads;
  int64_t numShares;
  int64_t shortestRun = 1;
  int64_t longestRun;
  alignas(128) std::atomic<int64_t> busyNanoseconds = 0;
  Share shares[kMaxShares];
};

struct Progress {
  int64_t blocks = 0;
  int64_t nanoseconds = 0;
};

/// Runs blocks on this thread until none is left or they prove slow.
Progress runAlone(const Launch &launch) {
  BlockRunner runner(launch);
  Progress done;
  int64_t blocks = launch.numBlocks();
  int64_t start = roughNanoseconds();
  // Runs grow, since to read the clock can cost more than a block.
  for (int64_t length = 2;
       done.blocks < blocks && done.nanoseconds < kAloneNanoseconds;
       length *= 2) {
    int64_t end = done.blocks + std::min(length, blocks - done.blocks);
    runner.run(done.blocks, end);
    done = {end, roughNanoseconds() - start};
  }
  return done;
}

/// Runs the blocks from `begin` on up to `useful` threads; returns their time.
[[gnu::noinline]] int64_t runTogether(const Launch &launch, int64_t begin,
                                      double useful) {
  int64_t most = std::min(heddleWorkerCount(), launch.numBlocks() - begin);
  auto numThreads = static_cast<int64_t>(std::min<double>(useful, most));
  return SharedBlocks(launch, begin, numThreads).run();
}

} // namespace

void run(const Launch &launch) {
  BlockCost cost(launch.kernel);
  int64_t blocks = launch.numBlocks();
  double usefulThreads = cost.get() * blocks * (1 / kNanosecondsPerThread);
  Progress done;
  if (usefulThreads == 0) {
    usefulThreads = blocks;
  } else if (usefulThreads < 2) {
    done = runAlone(launch);
    usefulThreads = blocks;
  }
  if (done.blocks < blocks)
    done.nanoseconds += runTogether(launch, done.blocks, usefulThreads);
  cost.learn(done.nanoseconds, blocks);
}

} // namespace heddle::runtime::cpu
