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
#include <ranges>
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

  bool waitsAtBarrier() const { return request.scope == abi::BarrierScope; }
  bool waitsForMembers() const {
    return state == Waiting && request.members != 0;
  }
  bool waitsForCondition() const {
    return state == Waiting && request.kind == Request::Until;
  }
  /// Whether it waits where all who come that way meet.
  bool waitsAtSite() const {
    return state == Waiting && !waitsForMembers() && !waitsForCondition();
  }
  /// Whether no result depends on who meets there.
  bool waitsHarmlessly() const {
    return request.kind == Request::Sync && request.scope == abi::SubgroupScope;
  }

  /// Compares the sites of the calls that they are in, then the ones that they
  /// wait at.
  std::strong_ordering comparePosition(const Thread &other) const {
    for (size_t depth = 0;; ++depth) {
      bool isLast = depth == calls.size();
      int32_t mine = isLast ? site : calls[depth];
      int32_t theirs =
          depth == other.calls.size() ? other.site : other.calls[depth];
      if (isLast || mine != theirs)
        return mine <=> theirs;
    }
  }

  State state = Returned;
  int32_t site = 0;
  int32_t number = 0;
  /// Empty while it runs.
  fiber continuation;
  std::vector<int32_t> calls;
  ThreadId id;
  Request request;
  /// When it was first seen to wait while another thread polled.
  std::optional<Clock::time_point> waitingSince;
};

using Threads = std::span<Thread>;

class Scheduler;
constinit thread_local Scheduler *scheduler = nullptr;
/// Null outside a fiber.
constinit thread_local Thread *runningThread = nullptr;

/// The waiting thread with the lowest position, of those that pass `test`.
Thread *lowestWaiting(Threads threads, auto test) {
  Thread *lowest = nullptr;
  for (Thread &thread : threads)
    if (thread.waitsAtSite() && test(thread) &&
        (!lowest || std::is_lt(thread.comparePosition(*lowest))))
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
  ~Scheduler() { endFibers(); }

  /// Called on a thread's own fiber; returns when it is next resumed. A return
  /// after a switch is mispredicted, hence the inlining.
  [[gnu::always_inline]] void suspend(Thread::State state) {
    runningThread->state = state;
    switchTo(findRunnable(runningThread + 1));
  }

  [[gnu::always_inline]] void wait(int32_t site, const Request &request) {
    Thread &thread = *runningThread;
    thread.site = site;
    thread.request = request;
    thread.request.thread = thread.number;
    thread.request.lane = thread.number & (subgroupSize - 1);
    thread.waitingSince.reset();
    thread.state = Thread::Waiting;
    isEmulating |= !thread.waitsAtSite();
    suspend(Thread::Waiting);
  }

  void run(const Launch &newLaunch, abi::Context &blockContext) {
    scheduler = this;
    launch = &newLaunch;
    context = &blockContext;
    observer = launch->observer;
    subgroupSize = static_cast<int32_t>(launch->kernel.subgroupSize);
    ++blockSerial;
    startThreads();
    for (int64_t pollingRounds = 0;;) {
      forEachSubgroup([&](Threads subgroup) { advance(subgroup); });
      if (isEmulating && wake(block))
        continue;
      // In a cluster, another block may be what a thread waits for.
      if (anyPolling(block) ||
          (launch->kernel.flags & abi::Spins &&
           std::ranges::any_of(block, &Thread::waitsForCondition))) {
        observer ? observer->pause(backOff) : backOff();
        if (++pollingRounds % kRoundsPerPatienceCheck == 0)
          checkPatience();
        continue;
      }
      if (isEmulating)
        verifyNoDeadlock();
      const Thread *lowest = lowestWaiting(block);
      if (!lowest)
        return;
      release(block, *lowest);
    }
  }

  /// A fiber's destructor would resume it, so these are overwritten.
  void abandon() {
    for (Thread &thread : threads)
      std::construct_at(&thread.continuation);
    std::construct_at(&own);
    threads.clear();
    runningThread = nullptr;
  }

  const Launch *launch = nullptr;
  uint64_t blockSerial = 0;

private:
  /// Fibers are kept from one block to the next.
  void startThreads() {
    const int64_t *sizes = launch->shape.block;
    size_t count = sizes[0] * sizes[1] * sizes[2];
    if (count > threads.size() || launch->kernel.privateBytes > privateBytes)
      createFibers(count);
    block = Threads(threads).first(count);
    Thread *next = block.data();
    forEachThread(launch->shape, [&](ThreadId id) {
      next->state = Thread::Runnable;
      next++->id = id;
    });
  }

  void createFibers(size_t count) {
    const abi::Kernel &kernel = launch->kernel;
    endFibers();
    privateBytes = std::max(privateBytes, kernel.privateBytes);
    threads.resize(std::max(count, threads.size()));
    if (!stacks.reserve(threads.size(), kStackBytes + privateBytes))
      fail(kernel.where,
           "cannot allocate stacks for the threads of kernel '%s'",
           kernel.name);
    for (int32_t number = 0; Thread &thread : threads) {
      thread.number = number;
      thread.continuation =
          fiber(std::allocator_arg, stacks[number++], [this](fiber &&previous) {
            *suspended = std::move(previous);
            // Outside a block, a fiber is resumed only to end.
            while (runningThread) {
              launch->kernel.entry(launch->arguments, context);
              suspend(Thread::Returned);
            }
            return std::move(own);
          });
    }
  }

  void endFibers() {
    suspended = &own;
    for (Thread &thread : threads)
      if (thread.continuation)
        std::move(thread.continuation).resume();
  }

  /// The first thread of the running subgroup that can run, from `thread` on.
  Thread *findRunnable(Thread *thread) const {
    for (; thread != subgroupEnd; ++thread)
      if (thread->state == Thread::Runnable || thread->state == Thread::Polling)
        return thread;
    return nullptr;
  }

  /// Null stands for the scheduler. Threads hand over to each other directly.
  [[gnu::always_inline]] void switchTo(Thread *next) {
    suspended = runningThread ? &runningThread->continuation : &own;
    runningThread = next;
    if (next) {
      std::ranges::copy(next->id, context->threadId);
      if (observer)
        observer->switchTo(next->number);
    }
    fiber previous = std::move(next ? next->continuation : own).resume();
    *suspended = std::move(previous);
  }

  void forEachSubgroup(auto visit) {
    for (Threads rest = block; !rest.empty();) {
      size_t size = std::min<size_t>(rest.size(), subgroupSize);
      visit(rest.first(size));
      rest = rest.subspan(size);
    }
  }

  /// Runs a subgroup until it polls, or needs the rest of the block.
  void advance(Threads subgroup) {
    for (;;) {
      subgroupEnd = subgroup.data() + subgroup.size();
      if (Thread *first = findRunnable(subgroup.data()))
        switchTo(first);
      if (isEmulating && (releaseMembers(subgroup) || wake(subgroup)))
        continue;
      if (anyPolling(subgroup))
        return;
      const Thread *lowest = lowestWaiting(subgroup);
      if (!lowest || lowest->request.scope != abi::SubgroupScope)
        return;
      release(subgroup, *lowest);
    }
  }

  /// Serves the first Gather whose members are all there. Returns if one was.
  bool releaseMembers(Threads subgroup) {
    for (const Thread &leader : subgroup) {
      if (!leader.waitsForMembers())
        continue;
      auto members = subgroup | std::views::filter([&](const Thread &thread) {
                       return thread.state != Thread::Returned &&
                              leader.request.members >>
                                      thread.number % abi::kSubgroupSize &
                                  1;
                     });
      if (!std::ranges::all_of(members, [&](const Thread &thread) {
            return thread.waitsForMembers() && thread.site == leader.site &&
                   thread.request.members == leader.request.members;
          }))
        continue;
      meeting.clear();
      for (Thread &thread : members) {
        meeting.push_back(&thread.request);
        thread.state = Thread::Runnable;
      }
      serve(meeting);
      return true;
    }
    return false;
  }

  /// Returns whether the condition of any has come true.
  static bool wake(Threads candidates) {
    bool any = false;
    for (Thread &thread : candidates) {
      if (thread.waitsForCondition() && (*thread.request.condition)()) {
        thread.state = Thread::Runnable;
        any = true;
      }
    }
    return any;
  }

  /// Called once no thread can run.
  void verifyNoDeadlock() const {
    auto stuck = std::ranges::find_if(block, &Thread::waitsForCondition);
    if (stuck != block.end())
      fail(stuck->request.where,
           "kernel '%s' would hang: thread %d waits here, and no thread is "
           "left to arrive",
           launch->kernel.name, stuck->number);
    stuck = std::ranges::find_if(block, &Thread::waitsForMembers);
    if (stuck != block.end())
      fail(stuck->request.where,
           "kernel '%s' would hang: thread %d waits here for lanes 0x%08x, and "
           "some of them wait elsewhere",
           launch->kernel.name, stuck->number, stuck->request.members);
  }

  /// Releases those of `candidates` that wait where `leader` does.
  void release(Threads candidates, const Thread &leader) {
    meeting.clear();
    for (Thread &thread : candidates) {
      if (!thread.waitsAtSite())
        continue;
      if (std::is_eq(thread.comparePosition(leader)))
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
  int32_t subgroupSize = 0;
  /// A Gather or an Until has been seen, which only emulated code asks for.
  bool isEmulating = false;
  abi::Context *context = nullptr;
  FiberStacks stacks;
  int64_t privateBytes = 0;
  std::vector<Thread> threads;
  Threads block;
  Thread *subgroupEnd = nullptr;
  /// The scheduler's own continuation, and the place for that of the last to
  /// run.
  fiber own;
  fiber *suspended = nullptr;
  std::vector<const Request *> meeting;
};

} // namespace

void runReferenceBlock(const Launch &launch, abi::Context &context) {
  BlockObserver *observer = launch.observer;
  if (observer)
    observer->beginBlock(context);
  if (launch.kernel.flags & abi::Yields) {
    // On the heap, since a dlopened library gets little thread-local space.
    // A kernel that calls `exit` must not free the stack that it is on.
    thread_local std::unique_ptr<Scheduler, void (*)(Scheduler *)> own(
        new Scheduler,
        [](Scheduler *idle) { delete (runningThread ? nullptr : idle); });
    own->run(launch, context);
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

void abandonReferenceBlock() {
  if (scheduler)
    scheduler->abandon();
}

int32_t getRunningThread() { return runningThread->number; }
const Launch &getRunningLaunch() { return *scheduler->launch; }
uint64_t getBlockSerial() { return scheduler->blockSerial; }

void waitUntil(const char *where, const std::function<bool()> &condition) {
  while (!condition())
    scheduler->wait(
        0, {.kind = Request::Until, .where = where, .condition = &condition});
}

void gather(int32_t key, const Request &request) {
  scheduler->wait(key, request);
}

} // namespace heddle::runtime::cpu

using namespace heddle::abi;
using namespace heddle::runtime;
using namespace heddle::runtime::cpu;

const Context *heddleContext() { return Activity::current.context; }

void heddleSync(int32_t site, Scope scope) {
  // A reduction's combiner runs outside the fibers, and may print.
  if (runningThread)
    scheduler->wait(site, {.kind = Request::Sync, .scope = scope});
}

void heddleExchange(int32_t site, void *value, int64_t bytes, int32_t lane) {
  scheduler->wait(site, {.kind = Request::Exchange,
                         .value = value,
                         .bytes = bytes,
                         .sourceLane = lane});
}

void heddleReduce(int32_t site, Scope scope, void *value, int64_t bytes,
                  Combiner combine, int32_t clusterSize,
                  int32_t clusterStride) {
  scheduler->wait(site, {.kind = Request::Reduce,
                         .scope = scope,
                         .value = value,
                         .bytes = bytes,
                         .combine = combine,
                         .clusterSize = clusterSize,
                         .clusterStride = clusterStride});
}

void heddleEnterCall(int32_t site) {
  if (runningThread)
    runningThread->calls.push_back(site);
}

void heddleLeaveCall() {
  if (runningThread)
    runningThread->calls.pop_back();
}

void heddleSpin() {
  if (runningThread)
    scheduler->suspend(Thread::Polling);
  else
    backOff();
}
