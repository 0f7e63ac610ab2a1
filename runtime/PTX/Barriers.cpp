// PTX's named barriers and mbarriers, on the reference engine.

#include "PTX/Warp.h"
#include "heddle/Runtime/PtxAbi.h"

#include <atomic>
#include <bit>

using namespace heddle;
using namespace heddle::runtime;

namespace {
struct Group {
  int64_t arrived = 0, round = 0;
};

struct Mbarrier {
  static constexpr int32_t kMaxCount = (1 << 20) - 1;

  int64_t pending : 21;
  uint64_t expected : 20;
  int64_t bytes : 22;
  uint64_t phase : 1;
};
} // namespace

void heddlePtxGroupBarrier(const char *where, int32_t number, int32_t threads,
                           int32_t waits) {
  if (number < 0 || number >= ptx::kNumGroups || threads % abi::kSubgroupSize)
    fail(where, "a barrier needs a number below 16, and whole warps");
  const int64_t *sizes = heddleContext()->shape.block;
  Group &group = getBlockState<std::array<Group, ptx::kNumGroups>>()[number];
  int64_t round = group.round;
  if (++group.arrived == (threads ? threads : sizes[0] * sizes[1] * sizes[2]))
    group = {0, round + 1};
  if (waits)
    cpu::waitUntil(where, [&] { return group.round != round; });
}

uint64_t heddlePtxNewBarrier(const char *where, int32_t count) {
  if (count < 1 || count > Mbarrier::kMaxCount)
    fail(where, "an mbarrier cannot count %d arrivals", count);
  return std::bit_cast<uint64_t>(
      Mbarrier{count, static_cast<uint64_t>(count), 0, 0});
}

uint64_t heddlePtxArrive(const char *where, uint64_t *barrier, int32_t count,
                         int32_t bytes) {
  // Another block of the cluster may arrive too.
  std::atomic_ref word(*barrier);
  uint64_t old = word.load();
  Mbarrier state{};
  do {
    state = std::bit_cast<Mbarrier>(old);
    if (state.expected == 0 || count > state.pending)
      fail(where, state.expected
                      ? "more threads arrive at this mbarrier than it expects"
                      : "this mbarrier is not initialised");
    state.pending -= count;
    state.bytes += bytes;
    if (state.pending == 0 && state.bytes == 0) {
      state.pending = state.expected;
      state.phase ^= 1;
    }
  } while (!word.compare_exchange_weak(old, std::bit_cast<uint64_t>(state)));
  return old;
}

int32_t heddlePtxTestPhase(const char *where, uint64_t *barrier, int32_t parity,
                           int32_t waits) {
  auto hasEnded = [&] {
    return std::atomic_ref(*barrier).load() >> ptx::kPhaseBit != (parity & 1U);
  };
  if (waits)
    cpu::waitUntil(where, hasEnded);
  else if (!hasEnded())
    heddleSpin();
  return hasEnded();
}
