// The reference engine: runs a block one scalar thread at a time.

#include "CPU/ReferenceEngine.h"

#include "Activity.h"
#include "CPU/BlockObserver.h"
#include "CPU/FiberStacks.h"
#include "CPU/SpinningLaunch.h"
#include "Diagnostics.h"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

namespace heddle::runtime::cpu {
namespace {

using boost::context::fiber;
using Clock = std::chrono::steady_clock;

constexpr size_t kStackBytes = 256 << 10;

// A polling thread may be on its way to the site where others wait, or may be
// waiting for what they will do after it. Only time tells the two apart. To go
// on without it can change a collective's result, so that waits far longer.
constexpr std::chrono::milliseconds kSyncPatience{250};
constexpr std::chrono::milliseconds kCollectivePatience{5000};
constexpr int64_t kRoundsPerPatienceCheck = 256;

using ThreadId = std::array<int64_t, 3>;

/// Visits a block's threads in the order of their linear ids.
void forEachThread(const abi::LaunchShape &shape, auto visit) {
  for (int64_t z = 0; z < shape.block[2]; ++z)
    for (int64_t y = 0; y < shape.block[1]; ++y)
      for (int64_t x = 0; x < shape.block[0]; ++x)
        visit(ThreadId{x, y, z});
}

struct Thread {
  enum State { Runnable, Polling, Waiting, Returned };

  /// Called on the thread's own fiber; returns when it is next resumed.
  void suspend(State newState) {
    state = newState;
    other = std::move(other).resume();
  }

  void wait(int32_t site, const Request &newRequest) {
    request = newRequest;
    request.thread = number;
    request.lane = number % abi::kSubgroupSize;
    position.push_back(site);
    waitingSince.reset();
    suspend(Waiting);
    position.pop_back();
  }

  bool waitsAtBarrier() const { return request.scope == abi::BarrierScope; }
  /// Whether no result depends on who meets there.
  bool waitsHarmlessly() const {
    return request.kind == Request::Sync && request.scope == abi::SubgroupScope;
  }

  State state = Returned;
  ThreadId id;
  int32_t number;
  /// The sites of the calls that it is in, then the site that it waits at.
  std::vector<int32_t> position;
  Request request;
  /// When it was first seen to wait while another thread polled.
  std::optional<Clock::time_point> waitingSince;
  /// The thread's fiber; while that runs, the scheduler's.
  fiber other;
};

using Threads = std::span<Thread>;

/// Null outside a fiber.
constinit thread_local Thread *runningThread = nullptr;

/// The waiting thread with the lowest position, of those that pass `test`.
Thread *lowestWaiting(Threads threads, auto test) {
  Thread *lowest = nullptr;
  for (Thread &thread : threads)
    if (thread.state == Thread::Waiting && test(thread) &&
        (!lowest || thread.position < lowest->position))
      lowest = &thread;
  return lowest;
}

Thread *lowestWaiting(Threads threads) {
  return lowestWaiting(threads, [](const Thread &) { return true; });
}

bool anyPolling(Threads threads) {
  return std::ranges::find(threads, Thread::Polling, &Thread::state) !=
         threads.end();
}

/// Runs blocks whose threads meet at sites. Each OS thread has one.
class Scheduler {
public:
  void run(const Launch &launch, abi::Context &blockContext) {
    context = &blockContext;
    observer = launch.observer;
    createThreads(launch);
    for (int64_t pollingRounds = 0;;) {
      forEachSubgroup([&](Threads subgroup) { advance(subgroup); });
      if (anyPolling(block)) {
        observer ? observer->pause(backOff) : backOff();
        if (++pollingRounds % kRoundsPerPatienceCheck == 0)
          checkPatience();
      } else if (const Thread *lowest = lowestWaiting(block)) {
        release(block, *lowest);
      } else {
        return;
      }
    }
  }

private:
  void createThreads(const Launch &launch) {
    const int64_t *sizes = launch.shape.block;
    size_t count = sizes[0] * sizes[1] * sizes[2];
    const abi::Kernel &kernel = launch.kernel;
    if (!stacks.reserve(count, kStackBytes + kernel.privateBytes))
      fail(kernel.where,
           "cannot allocate stacks for the threads of kernel '%s'",
           kernel.name);
    block.resize(count);
    size_t index = 0;
    forEachThread(launch.shape, [&](ThreadId id) {
      Thread &thread = block[index];
      thread.state = Thread::Runnable;
      thread.id = id;
      thread.number = index;
      thread.other = fiber(std::allocator_arg, stacks[index++],
                           [this, &launch, &thread](fiber &&scheduler) {
                             thread.other = std::move(scheduler);
                             launch.kernel.entry(launch.arguments, context);
                             thread.state = Thread::Returned;
                             return std::move(thread.other);
                           });
    });
  }

  void forEachSubgroup(auto visit) {
    for (Threads rest = block; !rest.empty();) {
      size_t size = std::min<size_t>(rest.size(), abi::kSubgroupSize);
      visit(rest.first(size));
      rest = rest.subspan(size);
    }
  }

  /// Runs a subgroup until it polls, or needs the rest of the block.
  void advance(Threads subgroup) {
    for (;;) {
      for (Thread &thread : subgroup)
        if (thread.state == Thread::Runnable || thread.state == Thread::Polling)
          resume(thread);
      if (anyPolling(subgroup))
        return;
      const Thread *lowest = lowestWaiting(subgroup);
      if (!lowest || lowest->request.scope != abi::SubgroupScope)
        return;
      release(subgroup, *lowest);
    }
  }

  void resume(Thread &thread) {
    std::ranges::copy(thread.id, context->threadId);
    if (observer)
      observer->switchTo(thread.number);
    runningThread = &thread;
    thread.other = std::move(thread.other).resume();
    runningThread = nullptr;
  }

  /// Releases those of `threads` that wait where `leader` does.
  void release(Threads threads, const Thread &leader) {
    meeting.clear();
    for (Thread &thread : threads) {
      if (thread.state != Thread::Waiting)
        continue;
      if (thread.position == leader.position)
        meeting.push_back(&thread.request);
      else if (!leader.waitsAtBarrier() || !thread.waitsAtBarrier())
        continue;
      thread.state = Thread::Runnable;
    }
    if (observer)
      observer->meet(meeting);
    serve(meeting);
  }

  void checkPatience() {
    // Checked code is slow, so only time without any progress counts.
    uint64_t before =
        std::exchange(progress, observer ? observer->getProgress() : 0);
    bool restarts = progress != before;
    Clock::time_point now = Clock::now();
    for (Thread &thread : block)
      if (!thread.waitingSince || (restarts && !thread.waitsHarmlessly()))
        thread.waitingSince = now;
    forEachSubgroup([&](Threads subgroup) { releaseOverdue(subgroup, now); });
  }

  /// Lets threads that polling has held up for too long go on without the rest.
  /// At a barrier that is a fault, which an observer can report.
  void releaseOverdue(Threads subgroup, Clock::time_point now) {
    const Thread *overdue = lowestWaiting(subgroup, [&](const Thread &thread) {
      return (observer || !thread.waitsAtBarrier()) &&
             now - *thread.waitingSince > (thread.waitsHarmlessly()
                                               ? kSyncPatience
                                               : kCollectivePatience);
    });
    if (overdue)
      release(overdue->request.scope == abi::SubgroupScope ? subgroup : block,
              *overdue);
  }

  BlockObserver *observer = nullptr;
  uint64_t progress = 0;
  abi::Context *context = nullptr;
  FiberStacks stacks;
  std::vector<Thread> block;
  std::vector<const Request *> meeting;
};

} // namespace

void runReferenceBlock(const Launch &launch, abi::Context &context) {
  BlockObserver *observer = launch.observer;
  if (observer)
    observer->beginBlock(context);
  if (launch.kernel.flags & abi::Yields) {
    // On the heap, since a dlopened library gets little thread-local space.
    thread_local auto scheduler = std::make_unique<Scheduler>();
    scheduler->run(launch, context);
  } else {
    int32_t number = 0;
    forEachThread(launch.shape, [&](ThreadId id) {
      std::ranges::copy(id, context.threadId);
      if (observer)
        observer->switchTo(number++);
      launch.kernel.entry(launch.arguments, &context);
    });
  }
  if (observer)
    observer->endBlock();
}

} // namespace heddle::runtime::cpu

using namespace heddle::abi;
using namespace heddle::runtime;
using namespace heddle::runtime::cpu;

const Context *heddleContext() { return Activity::current.context; }

void heddleSync(int32_t site, Scope scope) {
  // A reduction's combiner runs outside the fibers, and may print.
  if (runningThread)
    runningThread->wait(site, {.kind = Request::Sync, .scope = scope});
}

void heddleExchange(int32_t site, void *value, int64_t bytes, int32_t lane) {
  runningThread->wait(site, {.kind = Request::Exchange,
                             .value = value,
                             .bytes = bytes,
                             .sourceLane = lane});
}

void heddleReduce(int32_t site, Scope scope, void *value, int64_t bytes,
                  Combiner combine, int32_t clusterSize,
                  int32_t clusterStride) {
  runningThread->wait(site, {.kind = Request::Reduce,
                             .scope = scope,
                             .value = value,
                             .bytes = bytes,
                             .combine = combine,
                             .clusterSize = clusterSize,
                             .clusterStride = clusterStride});
}

void heddleEnterCall(int32_t site) {
  if (runningThread)
    runningThread->position.push_back(site);
}

void heddleLeaveCall() {
  if (runningThread)
    runningThread->position.pop_back();
}

void heddleSpin() {
  if (runningThread)
    runningThread->suspend(Thread::Polling);
  else
    backOff();
}
