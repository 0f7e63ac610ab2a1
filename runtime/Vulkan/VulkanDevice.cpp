// A Vulkan device as a device.

#include "Activity.h"
#include "Arguments.h"
#include "Device.h"
#include "LaunchTimer.h"
#include "Vulkan/HostMemory.h"
#include "Vulkan/Kernels.h"

#include <cstring>
#include <mutex>

namespace heddle::runtime::vulkan {

namespace {

using abi::Order;
using abi::Token;
using abi::View;

/// All ops run in the order of their issue, so a token is just the time at
/// which its op has finished.
class VulkanDevice final : public Device {
public:
  Token launch(const Order &order, abi::Kernel &kernel,
               const abi::LaunchShape &shape,
               const abi::Arguments &arguments) override {
    std::lock_guard lock(mutex);
    if (std::ranges::count(shape.grid, 0))
      return end(order);
    LaunchTimer timer(kernel);
    {
      HostMemory::Loan loan(host, arguments);
      kernels.launch(kernel, shape,
                     relocate(arguments, [&](const View &buffer) {
                       return loan.getDistance(buffer);
                     }));
      if (loan.isSeenByHost || kernel.flags & abi::Prints)
        seenByHost = queue.getEnd();
    }
    if (LaunchTimer::listener)
      drain();
    return end(order);
  }

  Token wait(const Order &order) override {
    std::lock_guard lock(mutex);
    if (order.async)
      return end(order);
    std::span tokens(order.dependencies, order.numDependencies);
    waitUntil(tokens.empty()
                  ? queue.getEnd()
                  : std::max<Time>(std::ranges::max(tokens), blocking));
    return 0;
  }

  Token allocate(const Order &order, int64_t bytes, bool isShared,
                 void *&buffer) override {
    std::lock_guard lock(mutex);
    buffer = pool.allocate(bytes, isShared ? Block::Kind::Mapped
                                           : Block::Kind::OnDevice);
    return end(order);
  }

  Token deallocate(const Order &order, void *buffer) override {
    std::lock_guard lock(mutex);
    pool.release(buffer);
    return end(order);
  }

  Token copy(const Order &order, const View &to, const View &from) override {
    std::lock_guard lock(mutex);
    if (getExtent(to).isEmpty())
      return end(order);
    bool toHost = isOnHost(to), fromHost = isOnHost(from);
    if (toHost || fromHost)
      waitUntil(seenByHost);
    if (toHost == fromHost) {
      toHost ? copyStrided(to, from) : copyOnDevice(to, from);
      return end(order);
    }
    DenseView staging(
        to, pool.allocateMapped(getDenseBytes(Activity::current.where, to)));
    if (fromHost) {
      copyStrided(staging.get(), from);
      copyOnDevice(to, staging.get());
    } else {
      copyOnDevice(staging.get(), from);
      drain();
      copyStrided(to, staging.get());
    }
    pool.release(staging.get().data);
    return end(order);
  }

  Token fill(const Order &order, const View &to, const void *element) override {
    std::lock_guard lock(mutex);
    if (isOnHost(to)) {
      waitUntil(seenByHost);
      fillStrided(to, element);
    } else if (int64_t run = planCopy(to, to).runBytes) {
      spreadPattern(to, startFill(to, run, element),
                    [&](const View &rest, const View &done) {
                      copyOnDevice(rest, done);
                    });
    }
    return end(order);
  }

  void finish() override {
    std::lock_guard lock(mutex);
    drain();
  }

  void noteHostBuffer(const View &view) override {
    std::lock_guard lock(mutex);
    if (Extent extent = getExtent(view); view.data && !extent.isEmpty())
      host.addBuffer(extent);
  }

  void forgetHostBuffer(const void *address) override {
    std::lock_guard lock(mutex);
    host.removeBuffer(reinterpret_cast<uintptr_t>(address));
  }

  void settle() override {
    std::lock_guard lock(mutex);
    waitUntil(blocking);
  }

private:
  /// A blocking op returns early if only a clock could tell.
  Token end(const Order &order) {
    if (!order.async) {
      blocking = queue.getEnd();
      waitUntil(seenByHost);
    }
    return static_cast<Token>(queue.getEnd());
  }

  /// The log can be read only while no kernel runs.
  void waitUntil(Time time) {
    if (kernels.mayHaveMessages() && !queue.hasReached(time))
      time = queue.getEnd();
    queue.wait(time);
    if (queue.hasReached(queue.getEnd()))
      kernels.report();
  }

  void drain() { waitUntil(queue.getEnd()); }

  bool isOnHost(const View &view) {
    const Block *block = pool.find(view.data);
    return !block || block->kind == Block::Kind::Mapped;
  }

  void copyOnDevice(const View &to, const View &from) {
    const Block &target = *pool.find(to.data), &source = *pool.find(from.data);
    CopyPlan plan = planCopy(to, from);
    std::vector<VkBufferCopy> regions;
    forEachRound(
        plan.loops, reinterpret_cast<uintptr_t>(to.data) - target.extent.begin,
        reinterpret_cast<uintptr_t>(from.data) - source.extent.begin,
        [&](uintptr_t toOffset, uintptr_t fromOffset) {
          regions.push_back(
              {fromOffset, toOffset, static_cast<VkDeviceSize>(plan.runBytes)});
        });
    queue.add([&](VkCommandBuffer buffer) {
      vkCmdCopyBuffer(buffer, source.buffer, target.buffer, regions.size(),
                      regions.data());
    });
  }

  /// Fills the start of the view's first run, and returns how many bytes.
  int64_t startFill(const View &to, int64_t run, const void *element) {
    constexpr int64_t kMaxSeedBytes = 4096, kUnitStride = 1;
    int64_t count = std::clamp<int64_t>(kMaxSeedBytes / to.elementBytes, 1,
                                        run / to.elementBytes);
    View start = {to.data, to.elementBytes, 1, &count, &kUnitStride};
    DenseView seed(start, pool.allocateMapped(count * to.elementBytes));
    fillStrided(seed.get(), element);

    const auto *bytes = static_cast<const char *>(seed.get().data);
    const Block &block = *pool.find(to.data);
    uintptr_t offset =
        reinterpret_cast<uintptr_t>(to.data) - block.extent.begin;
    uint32_t word = 0;
    int64_t filled = count * to.elementBytes;
    if ((offset | run) % sizeof(word) == 0 &&
        std::equal(bytes + sizeof(word), bytes + filled, bytes)) {
      std::memcpy(&word, bytes, sizeof(word));
      queue.add([&](VkCommandBuffer buffer) {
        vkCmdFillBuffer(buffer, block.buffer, offset, run, word);
      });
      filled = run;
    } else {
      copyOnDevice(start, seed.get());
    }
    pool.release(seed.get().data);
    return filled;
  }

  std::mutex mutex;
  VkDevice device = Gpu::get().open();
  Queue queue{device};
  Pool pool{device, queue};
  HostMemory host{device, queue, pool};
  Kernels kernels{device, queue, pool};
  /// When the last launch whose work the host can see ends, and the last
  /// blocking op.
  Time seenByHost = 0, blocking = 0;
};

} // namespace

} // namespace heddle::runtime::vulkan

heddle::runtime::Device &heddle::runtime::vulkanDevice() {
  // Never destroyed, since other threads may outlive main.
  static auto &device = *new vulkan::VulkanDevice;
  return device;
}
