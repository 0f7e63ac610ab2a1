// Lets kernels reach the host's memory.

#include "Vulkan/HostMemory.h"

#include <algorithm>
#include <bit>

namespace heddle::runtime::vulkan {

void HostMemory::addBuffer(Extent extent) {
  // A library may have freed an earlier buffer in this place.
  while (auto *stale = buffers.find(extent))
    removeBuffer(stale->extent.begin);
  buffers.insert(extent, nullptr);
}

void HostMemory::removeBuffer(uintptr_t address) {
  auto *buffer = buffers.find(address);
  if (!buffer)
    return;
  if (buffer->value)
    queue.wait(queue.getEnd());
  buffers.erase(*buffer);
}

HostMemory::Loan::Loan(HostMemory &host, const abi::Arguments &arguments)
    : host(host) {
  for (const abi::View *view :
       std::span(arguments.buffers, arguments.numBuffers)) {
    Extent extent = getExtent(*view);
    if (extent.isEmpty() || !view->data)
      continue;
    const Block *own = host.pool.find(view->data);
    isSeenByHost |= !own || own->kind == Block::Kind::Mapped;
    if (own)
      continue;
    // Views that overlap must share their copy.
    while (auto *other = ranges.find(extent)) {
      extent = {std::min(extent.begin, other->extent.begin),
                std::max(extent.end, other->extent.end)};
      ranges.erase(*other);
    }
    ranges.insert(extent, {});
  }
  ranges.forEach([&](auto &range) { range.value = borrow(range.extent); });
}

HostMemory::Loan::Range HostMemory::Loan::borrow(Extent extent) {
  auto *buffer = host.buffers.find(extent.begin);
  if (buffer && !buffer->extent.covers(extent))
    buffer = nullptr;
  if (buffer && !buffer->value)
    buffer->value = Block::import(host.device, buffer->extent);
  if (std::shared_ptr<Block> block =
          buffer ? buffer->value : Block::import(host.device, extent))
    return {.imported = block};

  host.queue.wait(host.queue.getEnd());
  Range range = {.before = {std::bit_cast<char *>(extent.begin),
                            std::bit_cast<char *>(extent.end)}};
  range.buffer = host.pool.allocateMapped(std::ssize(range.before) +
                                          abi::kBufferAlignment);
  range.copy = range.buffer + extent.begin % abi::kBufferAlignment;
  std::ranges::copy(range.before, range.copy);
  return range;
}

uintptr_t HostMemory::Loan::getDistance(const abi::View &buffer) {
  if (const Block *own = host.pool.find(buffer.data))
    return own->getDistance();
  auto &[extent, range] = *ranges.find(getExtent(buffer));
  return range.imported ? range.imported->getDistance()
                        : host.pool.getAddress(range.copy) - extent.begin;
}

HostMemory::Loan::~Loan() {
  ranges.forEach([&](auto &entry) {
    Range &range = entry.value;
    if (range.imported) {
      if (range.imported.use_count() == 1)
        host.queue.afterwards([kept = range.imported] {});
      return;
    }
    host.queue.wait(host.queue.getEnd());
    // The rest may be constant, or another thread's to write.
    auto *original = std::bit_cast<char *>(entry.extent.begin);
    for (size_t i = 0; i < range.before.size(); ++i)
      if (range.copy[i] != range.before[i])
        original[i] = range.copy[i];
    host.pool.release(range.buffer);
  });
}

} // namespace heddle::runtime::vulkan
