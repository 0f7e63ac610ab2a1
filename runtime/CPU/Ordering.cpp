// Orders host ops by their tokens. docs/runtime.md gives the rules.

#include "CPU/Ordering.h"

#include "Call.h"
#include "PerProcess.h"
#include "Threads.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace heddle::runtime {
namespace {

using abi::Token;

// A token is a sequence number above a stream number, so tokens sort in the
// order of issue. Only unfinished ops are stored: any other token is done.
// Stream numbers wrap around, which can only add ordering.
constexpr int kStreamBits = 24;
constexpr Token streamOf(Token token) {
  return token & ((Token{1} << kStreamBits) - 1);
}

/// The host waits when this many ops are unfinished. That bounds memory, and
/// keeps the queue short enough to search.
constexpr size_t kQueueDepth = 64;
constexpr std::chrono::milliseconds kFullQueuePatience{10};

struct Op {
  Op(OpKind kind, const abi::Order &order, Work work = {})
      : kind(kind), dependencies(order.dependencies,
                                 order.dependencies + order.numDependencies),
        work(std::move(work)) {}

  bool isLaunch() const {
    return kind == OpKind::Launch || kind == OpKind::SpinningLaunch;
  }

  /// Whether stream order puts this op after `earlier`, which is unfinished.
  bool followsOnStream(const Op &earlier) const {
    if (earlier.mayStall || kind == OpKind::Alloc ||
        (isLaunch() && earlier.kind != OpKind::Transfer))
      return false;
    return std::ranges::any_of(dependencies, [&](Token dependency) {
      return streamOf(dependency) == streamOf(earlier.token);
    });
  }

  OpKind kind;
  std::vector<Token> dependencies;
  Work work;
  Token token = 0;
  std::thread::id issuer = std::this_thread::get_id();
  Call *call = Call::getCurrent();
  bool started = false;
  /// It is a spinning launch, or its tokens lead to an unfinished one. To wait
  /// for it unasked could keep back the very op that it is polling for.
  bool mayStall = false;
};

/// Lets blocking ops skip the lock in programs with no async work under way.
constinit std::atomic<bool> anyUnfinished = false;

class Queue {
public:
  static Queue &get() { return getPerProcess<Queue>(); }

  Token enqueue(std::unique_ptr<Op> op) {
    std::unique_lock lock(mutex);
    waitForRoom(lock);
    bool newStream = op->kind == OpKind::Wait || op->dependencies.empty();
    Token token = op->token =
        issueToken(newStream ? ++lastStream : op->dependencies.front());
    bool ready = isReady(*op);
    if (ready && !(op->isLaunch() && op->work)) {
      lock.unlock();
      if (op->work)
        op->work();
      return token;
    }
    if (op->call)
      op->call->addHelper();
    op->started = ready;
    op->mayStall = mayStall(*op);
    Op *queued = unfinished.emplace_back(std::move(op)).get();
    anyUnfinished = true;
    lock.unlock();
    if (ready)
      start(queued);
    return token;
  }

  void waitForTurn(Op op) {
    std::unique_lock lock(mutex);
    op.token = issueToken(0);
    bool followsAll = op.kind != OpKind::Wait || op.dependencies.empty();
    // Another thread's spinning launch may be waiting for this op.
    auto mustFinishFirst = [&](const Op &earlier) {
      return followsAll && (!earlier.mayStall || earlier.issuer == op.issuer);
    };
    progressed.wait(
        lock, [&] { return isReady(op) && !anyBefore(op, mustFinishFirst); });
  }

  void waitUntilIdle() {
    std::unique_lock lock(mutex);
    progressed.wait(lock, [&] { return unfinished.empty(); });
  }

private:
  Token issueToken(Token stream) {
    return ++lastSequence << kStreamBits | streamOf(stream);
  }

  auto lowerBound(Token token) const {
    return std::ranges::lower_bound(unfinished, token, {},
                                    [](const auto &op) { return op->token; });
  }

  /// Whether `test` holds for an unfinished op that `op` names by its token.
  bool anyDependency(const Op &op, auto test) const {
    return std::ranges::any_of(op.dependencies, [&](Token token) {
      auto found = lowerBound(token);
      return found != unfinished.end() && (*found)->token == token &&
             test(**found);
    });
  }

  /// Whether `test` holds for an unfinished op that was issued before `op`.
  bool anyBefore(const Op &op, auto test) const {
    return std::any_of(unfinished.begin(), lowerBound(op.token),
                       [&](const auto &earlier) { return test(*earlier); });
  }

  bool isReady(const Op &op) const {
    return !anyDependency(op, [](const Op &) { return true; }) &&
           !anyBefore(op, [&](const Op &earlier) {
             return op.followsOnStream(earlier);
           });
  }

  bool mayStall(const Op &op) const {
    return op.kind == OpKind::SpinningLaunch ||
           anyDependency(op, [](const Op &other) { return other.mayStall; });
  }

  void waitForRoom(std::unique_lock<std::mutex> &lock) {
    while (unfinished.size() >= depth) {
      drained.wait_for(lock, kFullQueuePatience);
      // The queue may be stuck on an op that the host has yet to issue.
      if (unfinished.size() >= depth &&
          std::ranges::any_of(unfinished, &Op::mayStall))
        depth *= 2;
    }
  }

  void start(Op *first) {
    runConcurrently([this, first] {
      for (Op *op = first; op;) {
        Call *call = op->call;
        if (op->work)
          Call::attempt(call, Call::Scope::Helper, op->work);
        op = finish(*op);
        if (call)
          call->removeHelper();
      }
    });
  }

  /// Removes `done` and starts the ops that it held back, but for one that it
  /// returns for the calling thread to run.
  Op *finish(const Op &done) {
    std::lock_guard lock(mutex);
    Op *next = nullptr;
    // An op waits only for earlier ones, so one pass in order settles all.
    for (auto it = unfinished.erase(lowerBound(done.token));
         it != unfinished.end(); ++it) {
      Op &op = **it;
      op.mayStall = mayStall(op);
      if (op.started || !isReady(op))
        continue;
      op.started = true;
      if (next)
        start(&op);
      else
        next = &op;
    }
    if (unfinished.empty()) {
      anyUnfinished = false;
      depth = kQueueDepth;
    }
    if (unfinished.size() <= depth / 2)
      drained.notify_all();
    progressed.notify_all();
    return next;
  }

  std::mutex mutex;
  std::condition_variable progressed;
  std::condition_variable drained;
  /// Sorted by token.
  std::vector<std::unique_ptr<Op>> unfinished;
  size_t depth = kQueueDepth;
  Token lastSequence = 0;
  Token lastStream = 0;
};

} // namespace

void waitForTurn(OpKind kind, const abi::Order &order) {
  if (anyUnfinished) [[unlikely]]
    Queue::get().waitForTurn(Op(kind, order));
}

Token enqueue(OpKind kind, const abi::Order &order, Work work) {
  return Queue::get().enqueue(
      std::make_unique<Op>(kind, order, std::move(work)));
}

void waitUntilIdle() { Queue::get().waitUntilIdle(); }

} // namespace heddle::runtime
