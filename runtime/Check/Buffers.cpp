// The buffers of the program, by address.

#include "Check/Buffers.h"

#include "Arguments.h"

namespace heddle::runtime::check {

/// Of the memory that freed buffers keep. A large one keeps only its addresses.
static constexpr uint64_t kQuarantineBytes = 32 << 20;
static constexpr uint64_t kQuarantineAddresses = uint64_t{2} << 30;
static constexpr uint64_t kLargeBytes = 256 << 10;

std::vector<int64_t> Buffer::getElement(uint64_t offset) const {
  std::vector<int64_t> indices(sizes.size());
  auto rest = static_cast<int64_t>(offset) / std::max<int64_t>(elementBytes, 1);
  for (int64_t dim = std::ssize(sizes) - 1; dim > 0 && sizes[dim] > 0; --dim) {
    indices[dim] = rest % sizes[dim];
    rest /= sizes[dim];
  }
  if (!indices.empty())
    indices.front() = rest;
  return indices;
}

Buffer *Buffers::find(const void *address) {
  auto after = byAddress.upper_bound(address);
  if (after == byAddress.begin())
    return nullptr;
  Buffer *buffer = std::prev(after)->second;
  // An empty view may start at the end, where the checker's own have a gap.
  bool mayBeAtEnd = buffer->size == 0 || buffer->storage.get<char>();
  return buffer->getOffset(address) < buffer->size + mayBeAtEnd ? buffer
                                                                : nullptr;
}

Buffer &Buffers::allocate(const Site &site, const abi::View &shape,
                          int64_t alignment) {
  ZeroedMemory storage(site.where, getDenseBytes(site.where, shape) + 1,
                       ZeroedMemory::Dense,
                       std::max(alignment, abi::kBufferAlignment));
  abi::View placed = shape;
  placed.data = storage.get<char>();
  Buffer &buffer = add(site, placed);
  buffer.storage = std::move(storage);
  return buffer;
}

Buffer &Buffers::add(const Site &site, const abi::View &shape) {
  auto *begin = static_cast<char *>(shape.data);
  int64_t size = getDenseBytes(site.where, shape);
  // What it overlaps has ended unseen, as a stack frame does.
  for (;;) {
    auto after = byAddress.lower_bound(begin + std::max<int64_t>(size, 1));
    if (after == byAddress.begin())
      break;
    Buffer &last = *std::prev(after)->second;
    if (last.begin + std::max<uint64_t>(last.size, 1) <= begin)
      break;
    remove(last);
  }

  if (unused.empty())
    unused.push_back(&all.emplace_back());
  Buffer &buffer = *unused.back();
  unused.pop_back();
  buffer.begin = begin;
  buffer.size = size;
  buffer.flags = site.flags;
  buffer.site = &site;
  buffer.sizes.assign(shape.sizes, shape.sizes + shape.rank);
  buffer.elementBytes = shape.elementBytes;
  buffer.written.reset(site.where, size);
  if (site.has(abi::Initialized))
    buffer.written.fill();
  byAddress[begin] = &buffer;
  if (site.has(abi::InWorkgroup | abi::Private))
    local.insert(&buffer);
  return buffer;
}

void Buffers::remove(Buffer &buffer) {
  byAddress.erase(buffer.begin);
  local.erase(&buffer);
  buffer = {};
  unused.push_back(&buffer);
}

void Buffers::removeLocal() {
  while (!local.empty())
    remove(**local.begin());
}

void Buffers::quarantine(Buffer &buffer) {
  auto getCost = [](const Buffer &b) {
    return sizeof(Buffer) + 2 * abi::kBufferAlignment +
           (b.size < kLargeBytes ? b.size : 0);
  };
  buffer.history = {};
  buffer.written = {};
  if (buffer.size >= kLargeBytes)
    buffer.storage.dropPages();
  while (!freed.empty() && (freedBytes > kQuarantineBytes ||
                            freedAddresses > kQuarantineAddresses)) {
    freedBytes -= getCost(*freed.front());
    freedAddresses -= freed.front()->size;
    remove(*freed.front());
    freed.pop_front();
  }
  freed.push_back(&buffer);
  freedBytes += getCost(buffer);
  freedAddresses += buffer.size;
}

} // namespace heddle::runtime::check
