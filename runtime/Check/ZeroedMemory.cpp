// Zeroed memory whose pages cost nothing until they are touched.

#include "Check/ZeroedMemory.h"

#include "Diagnostics.h"

#include <algorithm>
#include <sys/mman.h>

namespace heddle::runtime::check {

static constexpr size_t kLeastMappedBytes = 128 << 10;
static constexpr size_t kHugePageBytes = 2 << 20;

ZeroedMemory::ZeroedMemory(const char *where, size_t bytes, Use use,
                           size_t alignment) {
  // One fault for a huge page costs less than those for half as many bytes.
  bool isHuge = use == Dense && bytes >= kHugePageBytes / 2;
  size_t wanted = bytes;
  if (isHuge) {
    alignment = std::max(alignment, kHugePageBytes);
    bytes = (bytes + kHugePageBytes - 1) & -kHugePageBytes;
  }
  size_t total = bytes + alignment;
  if (total < kLeastMappedBytes) {
    memory.reset(static_cast<char *>(std::calloc(total, 1)));
  } else if (void *mapping = mmap(nullptr, total, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             mapping != MAP_FAILED) {
    memory = {static_cast<char *>(mapping), {total}};
    madvise(mapping, total, isHuge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
  if (!memory)
    fail(where, "cannot allocate %zu bytes: out of memory", wanted);
  void *start = memory.get();
  aligned = static_cast<char *>(std::align(alignment, bytes, start, total));
}

void ZeroedMemory::dropPages() {
  if (size_t bytes = memory.get_deleter().mappedBytes)
    madvise(memory.get(), bytes, MADV_DONTNEED);
}

void ZeroedMemory::Release::operator()(char *memory) const {
  if (mappedBytes)
    munmap(memory, mappedBytes);
  else
    std::free(memory);
}

} // namespace heddle::runtime::check
