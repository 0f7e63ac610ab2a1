// One buffer, with its own memory.

#ifndef HEDDLE_RUNTIME_VULKAN_BLOCK_H
#define HEDDLE_RUNTIME_VULKAN_BLOCK_H

#include "Strided.h"
#include "Vulkan/Gpu.h"

#include <memory>

namespace heddle::runtime::vulkan {

class Block {
public:
  enum class Kind : uint8_t {
    /// Its addresses on the host are reserved, and cannot be accessed.
    OnDevice,
    Mapped,
    /// Memory that the host had before.
    Imported,
  };

  /// These give null if the driver has no room, or refuses the memory.
  static std::shared_ptr<Block> allocate(VkDevice device, size_t bytes,
                                         Kind kind);
  static std::shared_ptr<Block> import(VkDevice device, Extent wanted);

  Block(VkDevice device, Kind kind) : kind(kind), device(device) {}
  Block(const Block &) = delete;
  ~Block();

  /// From an address of the host's to the device's.
  uintptr_t getDistance() const { return address - extent.begin; }

  const Kind kind;
  /// The program knows the block by these addresses, which, unlike the
  /// device's, cannot be those of anything else.
  Extent extent;
  VkBuffer buffer = nullptr;

private:
  /// `source` chains what is imported. Returns whether it worked.
  bool create(size_t bytes, uint32_t allowedTypes, const void *source);

  VkDevice device;
  VkDeviceMemory memory = nullptr;
  VkDeviceAddress address = 0;
};

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_BLOCK_H
