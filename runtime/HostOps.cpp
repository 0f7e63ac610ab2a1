// The ABI's host ops: checks each one, and hands it to the device in its turn.

#include "Activity.h"
#include "Arguments.h"
#include "Device.h"
#include "Diagnostics.h"
#include "Ordering.h"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <mutex>
#include <unordered_set>

using namespace heddle;
using namespace heddle::runtime;
using abi::Token;

namespace {

/// The buffers that the program has allocated and not yet asked to free.
class LiveBuffers {
public:
  static LiveBuffers &get() {
    // Never destroyed, since other threads may outlive main.
    static auto &buffers = *new LiveBuffers;
    return buffers;
  }

  void add(void *buffer) {
    std::lock_guard lock(mutex);
    buffers.insert(buffer);
  }

  bool remove(void *buffer) {
    std::lock_guard lock(mutex);
    return buffers.erase(buffer);
  }

private:
  std::mutex mutex;
  std::unordered_set<void *> buffers;
};

} // namespace

/// Runs `work`, which may be empty, in its turn.
static Token submit(OpKind kind, const abi::Order &order, Work work = {}) {
  if (order.async)
    return enqueue(kind, order, std::move(work));
  waitForTurn(kind, order);
  if (work)
    work();
  return 0;
}

static void (*launchListener)(const abi::Kernel *, int64_t, int64_t);

void heddleListenToLaunches(decltype(launchListener) listener) {
  launchListener = listener;
}

static void launch(abi::Kernel &kernel, const abi::LaunchShape &shape,
                   const void *arguments) {
  auto now = [] {
    return std::chrono::nanoseconds(
               std::chrono::steady_clock::now().time_since_epoch())
        .count();
  };
  int64_t start = launchListener ? now() : 0;
  cpuDevice().launch(kernel, shape, arguments);
  if (launchListener)
    launchListener(&kernel, start, now());
}

Token heddleLaunch(const char *where, const abi::Order *order,
                   abi::Kernel *kernel, const abi::LaunchShape *shape,
                   const void *arguments, int64_t argumentBytes) {
  if (std::optional<std::string> problem = findLaunchProblem(*shape))
    fail(where, "kernel '%s' is launched with %s", kernel->name,
         problem->c_str());
  if (std::ranges::count(shape->grid, 0))
    return submit(OpKind::Launch, *order);
  OpKind kind =
      kernel->flags & abi::Spins ? OpKind::SpinningLaunch : OpKind::Launch;
  if (order->async)
    return enqueue(
        kind, *order,
        [kernel, shape = *shape, saved = SavedBytes(arguments, argumentBytes)] {
          launch(*kernel, shape, saved.get());
        });
  // Not through `submit`, which would allocate.
  waitForTurn(kind, *order);
  launch(*kernel, *shape, arguments);
  return 0;
}

Token heddleWait(const char *, const abi::Order *order) {
  return submit(OpKind::Wait, *order);
}

Token heddleAlloc(const char *where, const abi::Order *order,
                  const abi::View *view, void **result) {
  int64_t bytes = getDenseBytes(where, *view);
  Token token = submit(OpKind::Alloc, *order);
  *result = cpuDevice().allocate(bytes);
  if (!*result)
    fail(where, "cannot allocate %" PRId64 " bytes: out of memory", bytes);
  LiveBuffers::get().add(*result);
  return token;
}

Token heddleFree(const char *where, const abi::Order *order, void *buffer) {
  if (!LiveBuffers::get().remove(buffer))
    fail(where,
         "cannot free the buffer at %p: it is already freed, or did not come "
         "from gpu.alloc",
         buffer);
  return submit(OpKind::Free, *order,
                [buffer] { cpuDevice().deallocate(buffer); });
}

Token heddleMemcpy(const char *where, const abi::Order *order,
                   const abi::View *to, const abi::View *from) {
  if (std::optional<std::string> problem = findCopyProblem(*to, *from))
    fail(where, "%s", problem->c_str());
  checkSizes(where, *to);
  return submit(OpKind::Transfer, *order,
                [where, to = SavedView(*to), from = SavedView(*from)] {
                  Activity activity(where);
                  cpuDevice().copy(to.get(), from.get());
                });
}

Token heddleMemset(const char *where, const abi::Order *order,
                   const abi::View *to, const void *element) {
  checkSizes(where, *to);
  return submit(OpKind::Transfer, *order,
                [where, to = SavedView(*to),
                 element = SavedBytes(element, to->elementBytes)] {
                  Activity activity(where);
                  cpuDevice().fill(to.get(), element.get());
                });
}

void heddleSetDevice(const char *where, int32_t device) {
  if (device != 0)
    fail(where, "there is no device %" PRId32 ": the CPU is device 0", device);
}
