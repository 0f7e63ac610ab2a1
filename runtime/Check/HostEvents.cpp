// Follows the order that tokens give host ops, by the dialect's own rule.

#include "Activity.h"
#include "Arguments.h"
#include "CPU/Ordering.h"
#include "Check/CheckedLaunch.h"
#include "Check/MemoryEvents.h"
#include "Diagnostics.h"

using namespace heddle;
using namespace heddle::runtime;
using namespace heddle::runtime::check;
using abi::Token;

namespace {
/// An op runs at once, even if it is async, since the checks do not depend on
/// when it runs. But a kernel that polls may be waiting for a later op. It goes
/// to the runtime's queue, and so do the async ops after it until it has ended.
class HostOrder {
public:
  using OpWork = std::function<void(Op &)>;

  static HostOrder &get() {
    // Never destroyed, since other threads may outlive main.
    static auto &order = *new HostOrder;
    return order;
  }

  /// `op` and `work` are null if it only passes order on.
  Token issue(OpKind kind, const abi::Order &order, std::shared_ptr<Op> op = {},
              OpWork work = {}) {
    std::unique_lock lock(checker->mutex);
    Clock clock = checker->renewHost();
    for (Token token : std::span(order.dependencies, order.numDependencies))
      if (auto found = clocks.find(token); found != clocks.end())
        clock.join(found->second);
    if (op) {
      op->clock = std::move(clock);
      checker->timeline.place(*op);
      clock = op->clock;
    } else {
      checker->timeline.extend(clock);
    }
    bool isQueued = op && order.async && (numQueued > 0 || !op->isSerial);
    numQueued += isQueued;
    if (isQueued)
      checker->isConcurrent = true;
    lock.unlock();

    Work queued;
    if (!order.async)
      waitForTurn(kind, order);
    if (isQueued)
      queued = [this, op, work] {
        work(*op);
        std::lock_guard guard(checker->mutex);
        --numQueued;
      };
    else if (op)
      work(*op);
    Token token = order.async ? enqueue(kind, order, std::move(queued)) : 0;

    lock.lock();
    if (order.async)
      clocks[token] = std::move(clock);
    else
      await(clock);
    return token;
  }

private:
  void await(const Clock &clock) {
    Clock &known = checker->renewHost();
    known.join(clock);
    checker->timeline.extend(known);
    if (numQueued > 0 || (checker->programFlags & abi::HasTasks))
      return;
    // All ops to come will follow what the only host thread has waited for.
    checker->timeline.settle(known);
    if (known.horizon == checker->timeline.getNext())
      checker->atomics.clear();
    if (clocks.size() >= nextSweep) {
      std::erase_if(clocks, [&](const auto &entry) {
        return known.covers(entry.second);
      });
      nextSweep = 2 * clocks.size() + 64;
    }
  }

  /// A token that is not here orders nothing that the host has not waited for.
  std::unordered_map<Token, Clock> clocks;
  size_t nextSweep = 0;
  int64_t numQueued = 0;
};
} // namespace

/// For an op that is no launch. `work` has the lock.
static Token issueTransfer(const Site &site, OpKind kind,
                           const abi::Order &order,
                           std::function<void(Agent &)> work) {
  auto op = std::make_shared<Op>();
  op->kind = Op::Transfer;
  return HostOrder::get().issue(kind, order, op, [&site, work](Op &running) {
    Activity activity(site.where);
    std::lock_guard lock(checker->mutex);
    Agent agent;
    checker->start(agent, running);
    work(agent);
  });
}

Token heddleCheckLaunch(int32_t number, const abi::Order *order,
                        abi::Kernel *kernel, const abi::LaunchShape *shape,
                        const abi::Arguments *arguments) {
  const Site &site = checker->sites[number];
  LaunchAttempt attempt = {site, *kernel, *shape};
  {
    Turn turn;
    checker->notify([&](auto &listener) { listener.onLaunch(attempt); });
  }
  if (attempt.isSkipped)
    return HostOrder::get().issue(OpKind::Launch, *order);

  auto op = std::make_shared<Op>();
  op->kind = Op::Launch;
  op->kernel = kernel->name;
  op->shape = *shape;
  op->numAgents = op->numThreads =
      shape->block[0] * shape->block[1] * shape->block[2];
  if (site.has(abi::BySubgroup))
    op->numAgents += (op->numThreads - 1) / abi::kSubgroupSize + 1;
  op->rowThreads = std::bit_ceil(op->numAgents);
  op->reachesHost = site.has(abi::ReachesHost);
  op->isSerial = !(kernel->flags & abi::Spins);
  op->interleavesThreads = site.has(abi::Interleaves);
  op->isAlone = !order->async && op->isSerial && !checker->isConcurrent;
  // It may also publish data to a kernel that runs beside it.
  op->tracksAtomics =
      site.has(abi::Acquires) ||
      (site.has(abi::Atomic) && (checker->programFlags & abi::AnyAcquires) &&
       (order->async || checker->isConcurrent));
  return HostOrder::get().issue(
      op->isSerial ? OpKind::Launch : OpKind::SpinningLaunch, *order, op,
      [kernel, saved = SavedBytes(arguments->data, arguments->bytes)](
          Op &running) { runLaunch(running, *kernel, saved.get()); });
}

Token heddleCheckWait(int32_t, const abi::Order *order) {
  return HostOrder::get().issue(OpKind::Wait, *order);
}

Token heddleCheckAlloc(int32_t site, const abi::Order *order,
                       const abi::View *view, void **result) {
  *result = heddleCheckAllocate(site, view, 0, nullptr);
  return HostOrder::get().issue(OpKind::Alloc, *order);
}

Token heddleCheckFree(int32_t number, const abi::Order *order, void *address) {
  Site &site = checker->sites[number];
  return issueTransfer(
      site, OpKind::Free, *order, [&site, address](Agent &agent) {
        Buffer *buffer = checker->buffers.find(address);
        if (!buffer || !buffer->has(abi::OnDevice) ||
            !buffer->storage.get<void>())
          fail(site.where,
               "cannot free a buffer that did not come from gpu.alloc");
        deallocate(site, agent, *buffer);
      });
}

Token heddleCheckMemcpy(int32_t number, const abi::Order *order,
                        const abi::View *to, const abi::View *from) {
  Site &site = checker->sites[number];
  checkSizes(site.where, *to);
  return issueTransfer(
      site, OpKind::Transfer, *order,
      [&site, to = SavedView(*to), from = SavedView(*from)](Agent &agent) {
        copy(site, agent, to.get(), from.get());
      });
}

Token heddleCheckMemset(int32_t number, const abi::Order *order,
                        const abi::View *to, const void *element) {
  Site &site = checker->sites[number];
  checkSizes(site.where, *to);
  return issueTransfer(
      site, OpKind::Transfer, *order,
      [&site, to = SavedView(*to),
       element = SavedBytes(element, to->elementBytes)](Agent &agent) {
        fill(site, agent, to.get(), element.get());
      });
}
