// The buffers of the program, by address.

#ifndef HEDDLE_RUNTIME_CHECK_BUFFERS_H
#define HEDDLE_RUNTIME_CHECK_BUFFERS_H

#include "Check/ByteSet.h"
#include "Check/History.h"
#include "Check/Site.h"

#include <map>
#include <optional>
#include <unordered_set>

namespace heddle::runtime::check {

struct Buffer {
  bool has(int64_t flag) const { return flags & flag; }
  uint64_t getOffset(const void *address) const {
    return reinterpret_cast<uintptr_t>(address) -
           reinterpret_cast<uintptr_t>(begin);
  }
  /// The indices of the element at `offset`.
  std::vector<int64_t> getElement(uint64_t offset) const;

  char *begin = nullptr;
  uint64_t size = 0;
  /// Those of its site, at first.
  int64_t flags = 0;
  const Site *freedBy = nullptr;
  /// The bytes that something has written.
  ByteSet written;
  History history;
  std::optional<ByteSet> registered;

  const Site *site = nullptr;
  std::vector<int64_t> sizes;
  int64_t elementBytes = 0;
  Time freedAt = 0;
  /// Of workgroup memory: the start of the block that has it.
  Time owner = 0;
  bool isInScope = false;
  Buffer *nextInScope = nullptr;
  /// Empty if the memory is not the checker's own.
  ZeroedMemory storage;
};

/// A Buffer is reused but never destroyed, so that a site may remember one.
class Buffers {
public:
  /// Null for memory that the checker knows nothing of.
  Buffer *find(Site &site, const void *address) {
    Buffer *recent = site.recent;
    if (recent->getOffset(address) < recent->size) [[likely]]
      return recent;
    Buffer *found = find(address);
    site.recent = found ? found : recent;
    return found;
  }
  Buffer *find(const void *address);

  Buffer &allocate(const Site &site, const abi::View &shape, int64_t alignment);
  /// For memory that is there already, at `shape.data`.
  Buffer &add(const Site &site, const abi::View &shape);
  /// Keeps the addresses from reuse for a good while.
  void quarantine(Buffer &buffer);
  /// Forgets the workgroup and private memory of blocks that have ended.
  void removeLocal();

  /// Holds no address.
  Buffer none;

private:
  void remove(Buffer &buffer);

  std::map<const void *, Buffer *> byAddress;
  std::deque<Buffer> all;
  std::vector<Buffer *> unused;
  std::unordered_set<Buffer *> local;
  std::deque<Buffer *> freed;
  uint64_t freedBytes = 0;
  uint64_t freedAddresses = 0;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_BUFFERS_H
