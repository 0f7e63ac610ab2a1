// Runs a launch on the reference engine, and follows its threads.

#include "Check/CheckedLaunch.h"

#include "CPU/BlockObserver.h"
#include "CPU/BlockRunner.h"
#include "CPU/SpinningLaunch.h"
#include "Check/Checker.h"
#include "Diagnostics.h"

#include <chrono>
#include <utility>

namespace heddle::runtime::check {
namespace {

class Observer final : public cpu::BlockObserver {
public:
  explicit Observer(Op &op) : op(op) {}

  void beginBlock(const abi::Context &context) override {
    // On the heap, since a dlopened library gets little thread-local space.
    thread_local auto own = std::make_unique<Block>();
    const int64_t *id = context.blockId;
    checker->mutex.lock();
    block = own.get();
    block->begin(checker->timeline, op,
                 (id[2] * op.shape.grid[1] + id[1]) * op.shape.grid[0] + id[0]);
  }

  void endBlock() override {
    if (checker->timeline.isAssigned(op, block->number))
      checker->timeline.compact();
    ++checker->progress;
    checker->permits.endBlock();
    kernelAgent = nullptr;
    checker->mutex.unlock();
  }

  void switchTo(int32_t thread) override {
    kernelAgent = &block->threads[thread];
  }

  void meet(std::span<const cpu::Request *const> requests) override {
    const cpu::Request &first = *requests.front();
    const Site *site = block->threads[first.thread].arrival;
    if (!site)
      return;
    Meeting meeting = {*site, *block, requests};
    checker->notify([&](auto &listener) { listener.onMeeting(meeting); });
    ++checker->progress;
    for (const cpu::Request *request : requests)
      block->threads[request->thread].arrival = nullptr;

    if (first.scope == abi::BarrierScope) {
      for (Agent &agent : block->threads)
        agent.arrival = nullptr;
      block->passBarrier(checker->timeline);
      if (op.tracksAtomics)
        checker->atomics.share(block->threads);
    }
  }

  void pause(void (*backOff)()) override {
    checker->mutex.unlock();
    backOff();
    checker->mutex.lock();
    block->resume(checker->timeline);
  }

  /// A fault may leave threads polling for ever, and then it is time to report.
  uint64_t getProgress() override {
    constexpr std::chrono::seconds kPatience{2};
    auto now = std::chrono::steady_clock::now();
    uint64_t before = std::exchange(progress, checker->progress);
    if (before != progress)
      progressedAt = now;
    else if (now - progressedAt > kPatience && !checker->reports.isEmpty())
      fail(nullptr, "kernel '%s' polls for something that does not come",
           op.kernel);
    return progress;
  }

private:
  Op &op;
  uint64_t progress = UINT64_MAX;
  std::chrono::steady_clock::time_point progressedAt;
  static inline constinit thread_local Block *block = nullptr;
};

} // namespace

void runLaunch(Op &op, abi::Kernel &kernel, const void *arguments) {
  static int64_t numRunning = 0;
  std::unique_lock lock(checker->mutex);
  ++numRunning;
  lock.unlock();

  Observer observer(op);
  cpu::Launch launch = {kernel, op.shape, arguments, &observer};
  if (op.isSerial)
    cpu::BlockRunner(launch).run(0, launch.numBlocks());
  else
    cpu::runSpinning(launch);

  lock.lock();
  checker->permits.endLaunch();
  if (--numRunning == 0)
    checker->buffers.removeLocal();
}

} // namespace heddle::runtime::check

void heddleCheckArrive(int32_t site) {
  using namespace heddle::runtime::check;
  kernelAgent->arrival = &checker->sites[site];
}
