// Hands out buffers from few allocations, of which a driver may allow 4096.

#include "Vulkan/Pool.h"

#include "Activity.h"
#include "Diagnostics.h"

#include <bit>
#include <cinttypes>
#include <utility>

namespace heddle::runtime::vulkan {

static constexpr size_t kSlabBytes = 8 << 20;
static constexpr size_t kMaxIdleBytes = 512 << 20;
static constexpr size_t kMaxPendingBytes = 64 << 20;

/// Few sizes, so that buffers get reused, with at most a quarter wasted.
static size_t roundUp(int64_t bytes) {
  size_t size = std::max(bytes, abi::kBufferAlignment);
  size_t step =
      std::max<size_t>(std::bit_floor(size) / 4, abi::kBufferAlignment);
  return std::min<size_t>(
      (size + step - 1) / step * step,
      std::max<size_t>(size, Gpu::get().maxAllocationBytes));
}

static bool isLarge(size_t bytes) { return bytes > kSlabBytes / 2; }

bool Pool::addSlab(size_t bytes, Block::Kind kind) {
  size_t count =
      isLarge(bytes) ? 1 : std::min<size_t>(kSlabBytes / bytes, 1024);
  std::shared_ptr<Block> block = Block::allocate(device, count * bytes, kind);
  if (!block)
    return false;
  while (count-- > 0)
    getFree(kind, bytes)
        .push_back(std::bit_cast<char *>(block->extent.begin + count * bytes));
  idleBytes += isLarge(bytes) ? bytes : 0;
  slabs.insert(block->extent, {block, bytes});
  return true;
}

void Pool::dropLargeBuffers() {
  queue.wait(queue.getEnd());
  for (auto &[key, buffers] : freed)
    if (isLarge(key.second))
      for (char *buffer : std::exchange(buffers, {}))
        slabs.erase(*slabs.find(reinterpret_cast<uintptr_t>(buffer)));
  idleBytes = 0;
}

char *Pool::allocate(int64_t wanted, Block::Kind kind) {
  size_t bytes = roundUp(wanted);
  std::vector<char *> &buffers = getFree(kind, bytes);
  if (buffers.empty() && (idleBytes > kMaxIdleBytes || !addSlab(bytes, kind))) {
    dropLargeBuffers();
    if (buffers.empty() && !addSlab(bytes, kind))
      return nullptr;
  }
  idleBytes -= isLarge(bytes) ? bytes : 0;
  char *buffer = buffers.back();
  buffers.pop_back();
  return buffer;
}

char *Pool::allocateMapped(int64_t bytes) {
  char *buffer = allocate(bytes, Block::Kind::Mapped);
  if (!buffer)
    fail(Activity::current.where,
         "cannot allocate %" PRId64
         " bytes for the GPU to reach: out of memory",
         bytes);
  return buffer;
}

void Pool::release(void *buffer) {
  const Slab &slab = slabs.find(reinterpret_cast<uintptr_t>(buffer))->value;
  idleBytes += isLarge(slab.bytes) ? slab.bytes : 0;
  std::vector<char *> &buffers = getFree(slab.block->kind, slab.bytes);
  if (slab.block->kind != Block::Kind::Mapped)
    return buffers.push_back(static_cast<char *>(buffer));
  // The host could use it before the commands that still do.
  pendingBytes += slab.bytes;
  queue.afterwards([this, buffer, &buffers, bytes = slab.bytes] {
    buffers.push_back(static_cast<char *>(buffer));
    pendingBytes -= bytes;
  });
  if (pendingBytes > kMaxPendingBytes)
    queue.wait(queue.getEnd());
}

const Block *Pool::find(const void *address) {
  auto *slab = slabs.find(reinterpret_cast<uintptr_t>(address));
  return slab ? slab->value.block.get() : nullptr;
}

} // namespace heddle::runtime::vulkan
