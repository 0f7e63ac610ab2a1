// The window of a block's shared memory, and the blocks of a cluster.

#include "PTX/Warp.h"
#include "heddle/Runtime/PtxAbi.h"

#include <map>
#include <mutex>
#include <vector>

using namespace heddle;
using namespace heddle::runtime;

namespace {
/// As on the hardware: 1 KiB for the system, the static part, the dynamic part.
struct Window {
  static constexpr uint32_t kStart = 1024;

  static Window get() {
    const abi::Context &context = *heddleContext();
    int64_t bytes = cpu::getRunningLaunch().kernel.scratchBytes;
    return {static_cast<char *>(context.scratch),
            static_cast<char *>(context.dynamicShared),
            kStart + (bytes + kStart - 1) / kStart * kStart,
            context.shape.dynamicSharedBytes};
  }

  char *find(const char *where, uint32_t offset) const {
    if (offset < kStart || offset > dynamicStart + dynamicBytes)
      fail(where, "address 0x%x is outside the block's shared memory", offset);
    return offset < dynamicStart ? fixed + (offset - kStart)
                                 : dynamic + (offset - dynamicStart);
  }

  char *fixed, *dynamic;
  int64_t dynamicStart, dynamicBytes;
};

struct Cluster {
  int64_t arrivals = 0;
  /// By rank, for the blocks that have come to a barrier.
  std::map<int64_t, Window> windows;
};

/// The running block's place in its cluster, and a lock on all clusters.
class Membership {
public:
  Membership() {
    const abi::Context &context = *heddleContext();
    const abi::LaunchShape &shape = context.shape;
    int64_t number = 0;
    for (int dim : {2, 1, 0}) {
      number =
          number * shape.grid[dim] + context.blockId[dim] / shape.cluster[dim];
      rank =
          rank * shape.cluster[dim] + context.blockId[dim] % shape.cluster[dim];
      threads *= shape.cluster[dim] * shape.block[dim];
    }
    // It lasts as long as some block of it holds on to it.
    static auto &all =
        *new std::map<std::pair<const void *, int64_t>, std::weak_ptr<Cluster>>;
    if (own.cluster)
      return;
    std::erase_if(all,
                  [](const auto &entry) { return entry.second.expired(); });
    std::weak_ptr<Cluster> &shared = all[{&cpu::getRunningLaunch(), number}];
    own.cluster = shared.lock();
    if (!own.cluster || own.cluster->windows.contains(rank))
      shared = own.cluster = std::make_shared<Cluster>();
    own.cluster->windows[rank] = Window::get();
  }

  struct Own {
    std::shared_ptr<Cluster> cluster;
    /// For each thread, the count of arrivals that ends its barrier.
    std::array<int64_t, abi::kMaxBlockThreads> awaited = {};
  };

  Own &own = getBlockState<Own>();
  int64_t rank = 0, threads = 1;

private:
  static inline std::mutex mutex;
  std::lock_guard<std::mutex> lock{mutex};
};
} // namespace

uint32_t heddlePtxSharedOffset(const char *, const void *pointer) {
  Window window = Window::get();
  auto distance = [&](const char *start) {
    return reinterpret_cast<uintptr_t>(pointer) -
           reinterpret_cast<uintptr_t>(start);
  };
  return distance(window.fixed) < distance(window.dynamic)
             ? Window::kStart + distance(window.fixed)
             : window.dynamicStart + distance(window.dynamic);
}

void *heddlePtxSharedPointer(const char *where, uint32_t offset) {
  return Window::get().find(where, offset);
}

void *heddlePtxMapToBlock(const char *where, const void *pointer,
                          int32_t rank) {
  Membership member;
  const auto &windows = member.own.cluster->windows;
  if (!windows.contains(rank))
    fail(where,
         "block %d of the cluster may not be running; wait at a cluster "
         "barrier first",
         rank);
  return windows.at(rank).find(where, heddlePtxSharedOffset(where, pointer));
}

void heddlePtxClusterArrive(const char *) {
  Membership member;
  member.own.awaited[cpu::getRunningThread()] =
      (member.own.cluster->arrivals++ / member.threads + 1) * member.threads;
}

int32_t heddlePtxClusterHasArrived(const char *) {
  Membership member;
  return member.own.cluster->arrivals >=
         member.own.awaited[cpu::getRunningThread()];
}
