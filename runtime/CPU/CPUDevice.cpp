// The CPU as a device: its memory is the host's.

#include "CPU/Launch.h"
#include "CPU/SpinningLaunch.h"
#include "Device.h"
#include "Strided.h"

#include <cstdlib>
#include <sys/mman.h>

namespace heddle::runtime {
namespace {

/// GPU allocators round up, so programs get away with small overruns.
constexpr size_t kPaddingBytes = 64;
constexpr uintptr_t kHugePageBytes = 2 << 20;

/// Kernels stride through large buffers faster than small pages' TLB allows.
void adviseHugePages(void *buffer, size_t bytes) {
  auto address = reinterpret_cast<uintptr_t>(buffer);
  uintptr_t begin = (address + kHugePageBytes - 1) & -kHugePageBytes;
  uintptr_t end = (address + bytes) & -kHugePageBytes;
  if (begin < end)
    madvise(static_cast<char *>(buffer) + (begin - address), end - begin,
            MADV_HUGEPAGE);
}

class CPUDevice final : public Device {
public:
  void *allocate(int64_t bytes) override {
    void *buffer;
    if (posix_memalign(&buffer, abi::kBufferAlignment, bytes + kPaddingBytes))
      return nullptr;
    adviseHugePages(buffer, bytes);
    return buffer;
  }

  void deallocate(void *buffer) override { std::free(buffer); }

  void copy(const abi::View &to, const abi::View &from) override {
    copyStrided(to, from);
  }

  void fill(const abi::View &to, const void *element) override {
    fillStrided(to, element);
  }

  void launch(abi::Kernel &kernel, const abi::LaunchShape &shape,
              const void *arguments) override {
    cpu::Launch launch{kernel, shape, arguments};
    if (kernel.flags & abi::Spins)
      cpu::runSpinning(launch);
    else
      cpu::run(launch);
  }
};

} // namespace

Device &cpuDevice() {
  static constinit CPUDevice device;
  return device;
}

} // namespace heddle::runtime
