// Lets kernels reach the host's memory.

#ifndef HEDDLE_RUNTIME_VULKAN_HOSTMEMORY_H
#define HEDDLE_RUNTIME_VULKAN_HOSTMEMORY_H

#include "Vulkan/Pool.h"

namespace heddle::runtime::vulkan {

/// The device uses memory in place if it can, and else a copy.
class HostMemory {
public:
  HostMemory(VkDevice device, Queue &queue, Pool &pool)
      : device(device), queue(queue), pool(pool) {}

  /// A buffer of the program's own. It stays imported from the first launch
  /// that needs it until it is freed.
  void addBuffer(Extent extent);
  void removeBuffer(uintptr_t address);

  /// What one launch reaches, for as long as this lives.
  class Loan {
  public:
    Loan(HostMemory &host, const abi::Arguments &arguments);
    Loan(const Loan &) = delete;
    /// Waits for the launch, if it has a copy of anything.
    ~Loan();

    /// From the host's address of a buffer to the device's.
    uintptr_t getDistance(const abi::View &buffer);

    /// Whether the host can access any of the buffers.
    bool isSeenByHost = false;

  private:
    struct Range {
      std::shared_ptr<Block> imported = nullptr;
      /// Or else a copy in a buffer of the pool's, and the bytes as they were.
      char *buffer = nullptr, *copy = nullptr;
      std::vector<char> before = {};
    };

    Range borrow(Extent extent);

    HostMemory &host;
    ExtentMap<Range> ranges;
  };

private:
  VkDevice device;
  Queue &queue;
  Pool &pool;
  ExtentMap<std::shared_ptr<Block>> buffers;
};

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_HOSTMEMORY_H
