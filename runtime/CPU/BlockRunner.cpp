// Runs blocks of one launch on the current thread, with either engine.

#include "CPU/BlockRunner.h"

#include "Assertions.h"
#include "CPU/ReferenceEngine.h"
#include "Diagnostics.h"
#include "Faults.h"

#include <algorithm>
#include <cinttypes>
#include <sys/mman.h>
#include <utility>

namespace heddle::runtime::cpu {
namespace {

/// Workgroup memory that a thread keeps from one launch to the next.
class WorkgroupBuffer {
public:
  ~WorkgroupBuffer() { release(); }

  void *get(int64_t bytes, const abi::Kernel &kernel) {
    if (bytes > capacity) [[unlikely]]
      grow(bytes, kernel);
    return memory + kGuardBytes + kSlackBytes;
  }

private:
  /// On both sides, for vector accesses of which only some lanes count.
  static constexpr int64_t kSlackBytes = 256;
  static_assert(kSlackBytes % abi::kBufferAlignment == 0);

  /// On both sides, so that an overrun faults before it damages the heap.
  static constexpr int64_t kGuardBytes = 1 << 20;

  int64_t mappedBytes() const {
    return capacity + 2 * (kSlackBytes + kGuardBytes);
  }

  void release() {
    if (memory && memory != MAP_FAILED)
      munmap(memory, mappedBytes());
    memory = nullptr;
    capacity = -1;
  }

  [[gnu::noinline]] void grow(int64_t bytes, const abi::Kernel &kernel) {
    release();
    capacity = bytes;
    memory = static_cast<char *>(mmap(nullptr, mappedBytes(), PROT_NONE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (memory == MAP_FAILED ||
        mprotect(memory + kGuardBytes, bytes + 2 * kSlackBytes,
                 PROT_READ | PROT_WRITE)) {
      release();
      fail(kernel.where,
           "cannot allocate %" PRId64 " bytes of workgroup memory for kernel "
           "'%s'",
           bytes, kernel.name);
    }
  }

  char *memory = nullptr;
  int64_t capacity = -1;
};

struct Workspace {
  // The thread may be the program's own rather than the runtime's.
  Workspace() { ensureSignalStack(); }

  WorkgroupBuffer scratch;
  WorkgroupBuffer dynamicShared;
};

/// Off the stack, so that it still names the block after a buffer overrun.
constinit thread_local abi::Context threadContext = {};

} // namespace

BlockRunner::BlockRunner(const Launch &launch)
    : launch(launch), context(threadContext), activity(launch.kernel, context) {
  context.shape = launch.shape;
  std::ranges::fill(context.threadId, 0);
}

void BlockRunner::run(int64_t begin, int64_t end) {
  if ((launch.call && launch.call->hasFailed()) ||
      Call::attempt(launch.call, Call::Scope::Blocks,
                    [&] { runBlocks(begin, end); }))
    return;
  abandonReferenceBlock();
  forgetAssertions();
}

void BlockRunner::runBlocks(int64_t begin, int64_t end) {
  if (!std::exchange(hasMemory, true)) {
    thread_local Workspace workspace;
    const abi::Kernel &kernel = launch.kernel;
    context.scratch = workspace.scratch.get(kernel.scratchBytes, kernel);
    context.dynamicShared =
        workspace.dynamicShared.get(launch.shape.dynamicSharedBytes, kernel);
  }
  const int64_t *grid = context.shape.grid;
  int64_t x = begin, y = 0, z = 0;
  if (x >= grid[0]) {
    y = begin / grid[0] % grid[1];
    z = begin / grid[0] / grid[1];
    x = begin % grid[0];
  }
  bool perThread = launch.kernel.flags & abi::PerThread;
  while (begin < end) {
    int64_t count = perThread ? 1 : std::min(end - begin, grid[0] - x);
    context.blockId[0] = x;
    context.blockId[1] = y;
    context.blockId[2] = z;
    context.blockEndX = x + count;
    if (perThread)
      runReferenceBlock(launch, context);
    else
      launch.kernel.entry(launch.arguments, &context);
    begin += count;
    x += count;
    if (x < grid[0])
      continue;
    x = 0;
    if (++y == grid[1]) {
      y = 0;
      ++z;
    }
  }
}

} // namespace heddle::runtime::cpu
