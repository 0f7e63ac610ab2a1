// The bookkeeping of PTX's cp.async, and the addresses of TMA's copies.

#include "PTX/Warp.h"
#include "heddle/Runtime/PtxAbi.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

using namespace heddle;
using namespace heddle::runtime;

static constexpr int32_t kPieceBytes = 16;

namespace {
struct PendingCopy {
  void *to;
  int32_t bytes;
  int64_t group;
  std::array<char, kPieceBytes> data;
};

/// Of one thread.
struct Queue {
  std::deque<PendingCopy> copies;
  int64_t committed = 0;
  PendingCopy finishing = {};
};
} // namespace

static Queue &getQueue() {
  return getBlockState<std::map<int32_t, Queue>>()[cpu::getRunningThread()];
}

void *heddlePtxStartCopy(const char *where, void *to, const void *from,
                         int32_t bytes, int32_t readBytes, void *unwritten) {
  if (readBytes < 0 || readBytes > bytes ||
      (reinterpret_cast<uintptr_t>(to) |
       (readBytes ? reinterpret_cast<uintptr_t>(from) : 0)) %
          bytes)
    fail(where, "a copy of %d bytes must be aligned to that, and read no more",
         bytes);
  // A NaN of any float type.
  std::memset(unwritten, 0xFF, bytes);
  Queue &queue = getQueue();
  return queue.copies.emplace_back(PendingCopy{to, bytes, queue.committed, {}})
      .data.data();
}

void heddlePtxCommitCopies(const char *) { ++getQueue().committed; }

int32_t heddlePtxFinishCopy(const char *, ptx::Piece *piece, int32_t,
                            int32_t groupsLeft) {
  Queue &queue = getQueue();
  if (queue.copies.empty() ||
      queue.copies.front().group >= queue.committed - groupsLeft)
    return 0;
  queue.finishing = queue.copies.front();
  queue.copies.pop_front();
  *piece = {queue.finishing.to, queue.finishing.data.data()};
  return queue.finishing.bytes;
}

int32_t heddlePtxCopyBox(const char *where, ptx::Piece *piece, int32_t done,
                         const abi::TensorMap *map, const int32_t *corner,
                         int32_t rank, char *shared, int32_t isLoad) {
  uint32_t start = heddlePtxSharedOffset(where, shared);
  if (rank != map->rank ||
      reinterpret_cast<uintptr_t>(shared) % abi::kBufferAlignment)
    fail(where, "a box needs an index for each dimension, and shared memory "
                "aligned to 128 bytes");
  char *global = map->data;
  bool isInside = true;
  int64_t bytes = kPieceBytes - done % kPieceBytes;
  int64_t rest = done / map->elementBytes;
  for (int32_t dim = 0; dim < rank; rest /= map->box[dim++]) {
    int64_t index = corner[dim] + rest % map->box[dim];
    auto size = static_cast<int64_t>(map->sizes[dim]);
    isInside &= index >= 0 && index < size;
    global += index * static_cast<int64_t>(map->strideBytes[dim]);
    // A piece ends at the tensor's edge.
    if (dim == 0 && index < size)
      bytes = std::min(bytes,
                       (index < 0 ? -index : size - index) * map->elementBytes);
  }
  if (rest > 0)
    return 0;

  // Outside the tensor, a load gets a filler and a store goes nowhere.
  char *outside = getBlockState<std::array<char, kPieceBytes>>().data();
  if (!isInside) {
    std::memset(outside, map->fillsWithNaN ? 0xFF : 0, kPieceBytes);
    global = outside;
  }
  shared += static_cast<int32_t>(
      swizzle(start + done, kPieceBytes << map->swizzle) - start);
  *piece = isLoad ? ptx::Piece{shared, global} : ptx::Piece{global, shared};
  return static_cast<int32_t>(bytes);
}
