// The stacks for the threads of one block.

#include "CPU/FiberStacks.h"

#include <algorithm>
#include <atomic>
#include <sys/mman.h>

namespace heddle::runtime::cpu {

/// A multiple of every page size in use.
static constexpr size_t kGuardBytes = 64 << 10;
/// Stacks start at different offsets in a page, to use different cache sets.
static constexpr size_t kStaggerBytes = 4 << 10;
static constexpr size_t kStaggerStep = 256;
/// MADV_GUARD_INSTALL, from Linux 6.13, which older headers lack.
static constexpr int kInstallGuard = 102;

/// A guard made by mprotect costs two of the process's mappings, of which Linux
/// allows 65,530 by default. Beyond this many, stacks go without.
static constinit std::atomic<long> protectBudget = 20'000;

bool FiberStacks::reserve(size_t count, size_t bytes) {
  size_t slot = ((bytes + kStaggerBytes) / kGuardBytes + 2) * kGuardBytes;
  if (count <= numStacks && slot <= slotBytes)
    return true;
  count = std::max(count, numStacks);
  slot = std::max(slot, slotBytes);
  release();
  void *mapping =
      mmap(nullptr, count * slot, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED)
    return false;
  // Most stacks touch only a page or two.
  madvise(mapping, count * slot, MADV_NOHUGEPAGE);
  memory = static_cast<char *>(mapping);
  numStacks = count;
  slotBytes = slot;
  for (size_t i = 0; i < count; ++i)
    guard(memory + i * slot);
  return true;
}

FiberStacks::Loan FiberStacks::operator[](size_t index) const {
  size_t stagger = index * kStaggerStep % kStaggerBytes;
  Loan loan;
  loan.stack.sp = memory + (index + 1) * slotBytes - stagger;
  loan.stack.size = slotBytes - kGuardBytes - stagger;
  return loan;
}

void FiberStacks::guard(char *region) {
  if (madvise(region, kGuardBytes, kInstallGuard) == 0 || protectBudget <= 0 ||
      mprotect(region, kGuardBytes, PROT_NONE) != 0)
    return;
  --protectBudget;
  ++numProtected;
}

void FiberStacks::release() {
  if (memory)
    munmap(memory, numStacks * slotBytes);
  protectBudget += numProtected;
  memory = nullptr;
  numStacks = slotBytes = numProtected = 0;
}

} // namespace heddle::runtime::cpu
