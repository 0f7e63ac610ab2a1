// The ABI's host ops: checks each one, and hands it to the device in its turn.

#include "Activity.h"
#include "Device.h"
#include "Diagnostics.h"
#include "Ordering.h"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstring>
#include <mutex>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

using namespace heddle;
using namespace heddle::runtime;
using abi::Token;

namespace {

/// A copy of a view's description, which outlives the call that passed it.
class SavedView {
public:
  explicit SavedView(const abi::View &view)
      : data(view.data), elementBytes(view.elementBytes),
        sizes(view.sizes, view.sizes + view.rank),
        strides(view.strides, view.strides + view.rank) {}

  abi::View get() const {
    return {data, elementBytes, std::ssize(sizes), sizes.data(),
            strides.data()};
  }

private:
  void *data;
  int64_t elementBytes;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
};

/// A copy of some bytes, aligned for any vector that they hold.
class SavedBytes {
public:
  SavedBytes(const void *source, int64_t bytes)
      : lines(bytes / sizeof(Line) + 1) {
    std::copy_n(static_cast<const char *>(source), bytes,
                reinterpret_cast<char *>(lines.data()));
  }

  const void *get() const { return lines.data(); }

private:
  struct alignas(abi::kBufferAlignment) Line {
    char bytes[abi::kBufferAlignment];
  };
  std::vector<Line> lines;
};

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

static std::span<const int64_t> sizesOf(const abi::View &view) {
  return {view.sizes, static_cast<size_t>(view.rank)};
}

/// Spells sizes as "4x8x2".
[[gnu::cold]] static std::string spell(std::span<const int64_t> sizes) {
  std::string text;
  for (int64_t size : sizes)
    text += (text.empty() ? "" : "x") + std::to_string(size);
  return text.empty() ? "rank 0" : text;
}

static bool allWithin(const int64_t (&sizes)[3], int64_t least, int64_t most) {
  return std::min({sizes[0], sizes[1], sizes[2]}) >= least &&
         std::max({sizes[0], sizes[1], sizes[2]}) <= most;
}

/// Returns the number of blocks.
static int64_t checkLaunch(const char *where, const char *kernel,
                           const abi::LaunchShape &shape) {
  const auto &[grid, block, cluster, sharedBytes] = shape;
  if (!allWithin(block, 1, abi::kMaxBlockThreads) ||
      block[0] * block[1] * block[2] > abi::kMaxBlockThreads)
    fail(where,
         "kernel '%s' is launched with blocks of %s threads, but a block must "
         "have 1 to %" PRId64 " threads",
         kernel, spell(block).c_str(), abi::kMaxBlockThreads);
  if (!allWithin(grid, 0, abi::kMaxGridDim))
    fail(where,
         "kernel '%s' is launched with a grid of %s blocks, but each size must "
         "be 0 to %" PRId64,
         kernel, spell(grid).c_str(), abi::kMaxGridDim);
  int64_t blocks;
  if (__builtin_mul_overflow(grid[0] * grid[1], grid[2], &blocks))
    fail(where,
         "kernel '%s' is launched with a grid of %s blocks, whose number "
         "overflows 64 bits",
         kernel, spell(grid).c_str());
  for (int i = 0; i < 3; ++i)
    if (cluster[i] != 1 && (cluster[i] < 1 || grid[i] % cluster[i] != 0))
      fail(where,
           "kernel '%s' is launched with a grid of %s blocks, which does not "
           "divide into clusters of %s",
           kernel, spell(grid).c_str(), spell(cluster).c_str());
  if (sharedBytes < 0 || sharedBytes > abi::kMaxWorkgroupBytes)
    fail(where,
         "kernel '%s' is launched with %" PRId64 " bytes of dynamic shared "
         "memory, but the size must be 0 to %" PRId64,
         kernel, sharedBytes, abi::kMaxWorkgroupBytes);
  return blocks;
}

static void checkSizes(const char *where, const abi::View &view) {
  if (std::ranges::any_of(sizesOf(view), [](int64_t n) { return n < 0; }))
    fail(where, "a memref of %s elements has a negative size",
         spell(sizesOf(view)).c_str());
}

static int64_t denseBytes(const char *where, const abi::View &view) {
  if (std::ranges::count(sizesOf(view), 0))
    return 0;
  int64_t bytes = view.elementBytes;
  for (int64_t size : sizesOf(view))
    if (__builtin_mul_overflow(bytes, size, &bytes))
      fail(where, "cannot allocate %s elements: the size overflows 64 bits",
           spell(sizesOf(view)).c_str());
  return bytes;
}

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
  if (checkLaunch(where, kernel->name, *shape) == 0)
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
  checkSizes(where, *view);
  int64_t bytes = denseBytes(where, *view);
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
  if (!std::ranges::equal(sizesOf(*to), sizesOf(*from)))
    fail(where, "cannot copy a memref of %s elements to one of %s",
         spell(sizesOf(*from)).c_str(), spell(sizesOf(*to)).c_str());
  if (to->elementBytes != from->elementBytes)
    fail(where,
         "cannot copy elements of %" PRId64 " bytes to elements of %" PRId64,
         from->elementBytes, to->elementBytes);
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
