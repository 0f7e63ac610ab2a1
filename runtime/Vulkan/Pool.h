// Hands out buffers from few allocations, of which a driver may allow 4096.

#ifndef HEDDLE_RUNTIME_VULKAN_POOL_H
#define HEDDLE_RUNTIME_VULKAN_POOL_H

#include "ExtentMap.h"
#include "Vulkan/Block.h"
#include "Vulkan/Queue.h"

#include <map>

namespace heddle::runtime::vulkan {

class Pool {
public:
  Pool(VkDevice device, Queue &queue) : device(device), queue(queue) {}

  /// Null if there is not enough.
  char *allocate(int64_t bytes, Block::Kind kind);
  /// The same for mapped memory of the runtime's own. Ends the run if need be.
  char *allocateMapped(int64_t bytes);
  /// Commands so far may still use it.
  void release(void *buffer);

  /// The block around `address`, or null.
  const Block *find(const void *address);
  VkDeviceAddress getAddress(const void *buffer) {
    return reinterpret_cast<uintptr_t>(buffer) + find(buffer)->getDistance();
  }

private:
  struct Slab {
    std::shared_ptr<Block> block;
    /// Of each of its buffers.
    size_t bytes;
  };

  std::vector<char *> &getFree(Block::Kind kind, size_t bytes) {
    return freed[{kind, bytes}];
  }
  bool addSlab(size_t bytes, Block::Kind kind);
  void dropLargeBuffers();

  VkDevice device;
  Queue &queue;
  ExtentMap<Slab> slabs;
  std::map<std::pair<Block::Kind, size_t>, std::vector<char *>> freed;
  /// Of the buffers with a slab of their own that the program has freed.
  size_t idleBytes = 0;
  /// Of the mapped buffers that are freed, and that commands still use.
  size_t pendingBytes = 0;
};

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_POOL_H
