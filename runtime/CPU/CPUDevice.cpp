// The CPU as a device: its memory is the host's.

#include "Activity.h"
#include "Arguments.h"
#include "CPU/Launch.h"
#include "CPU/Ordering.h"
#include "CPU/SpinningLaunch.h"
#include "Device.h"
#include "LaunchTimer.h"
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

/// Runs `work`, which may be empty, in its turn.
abi::Token submit(OpKind kind, const abi::Order &order, Work work = {}) {
  if (order.async)
    return enqueue(kind, order, std::move(work));
  waitForTurn(kind, order);
  if (work)
    work();
  return 0;
}

void runNow(abi::Kernel &kernel, const abi::LaunchShape &shape,
            const void *arguments) {
  LaunchTimer timer(kernel);
  cpu::Launch launch{kernel, shape, arguments};
  if (kernel.flags & abi::Spins)
    cpu::runSpinning(launch);
  else
    cpu::run(launch);
}

class CPUDevice final : public Device {
public:
  abi::Token launch(const abi::Order &order, abi::Kernel &kernel,
                    const abi::LaunchShape &shape,
                    const abi::Arguments &arguments) override {
    if (std::ranges::count(shape.grid, 0))
      return submit(OpKind::Launch, order);
    OpKind kind =
        kernel.flags & abi::Spins ? OpKind::SpinningLaunch : OpKind::Launch;
    if (order.async)
      return enqueue(kind, order,
                     [&kernel, shape,
                      saved = SavedBytes(arguments.data, arguments.bytes)] {
                       runNow(kernel, shape, saved.get());
                     });
    // Not through `submit`, which would allocate.
    waitForTurn(kind, order);
    runNow(kernel, shape, arguments.data);
    return 0;
  }

  abi::Token wait(const abi::Order &order) override {
    return submit(OpKind::Wait, order);
  }

  abi::Token allocate(const abi::Order &order, int64_t bytes, bool,
                      void *&buffer) override {
    abi::Token token = submit(OpKind::Alloc, order);
    if (posix_memalign(&buffer, abi::kBufferAlignment, bytes + kPaddingBytes))
      buffer = nullptr;
    else
      adviseHugePages(buffer, bytes);
    return token;
  }

  abi::Token deallocate(const abi::Order &order, void *buffer) override {
    return submit(OpKind::Free, order, [buffer] { std::free(buffer); });
  }

  abi::Token copy(const abi::Order &order, const abi::View &to,
                  const abi::View &from) override {
    return submit(OpKind::Transfer, order,
                  [where = Activity::current.where, to = SavedView(to),
                   from = SavedView(from)] {
                    Activity activity(where);
                    copyStrided(to.get(), from.get());
                  });
  }

  abi::Token fill(const abi::Order &order, const abi::View &to,
                  const void *element) override {
    return submit(OpKind::Transfer, order,
                  [where = Activity::current.where, to = SavedView(to),
                   element = SavedBytes(element, to.elementBytes)] {
                    Activity activity(where);
                    fillStrided(to.get(), element.get());
                  });
  }

  void finish() override { waitUntilIdle(); }
};

} // namespace

Device &cpuDevice() {
  static constinit CPUDevice device;
  return device;
}

} // namespace heddle::runtime
