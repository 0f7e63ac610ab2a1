// One buffer, with its own memory.

#include "Vulkan/Block.h"

#include <bit>
#include <optional>
#include <sys/mman.h>

namespace heddle::runtime::vulkan {

static constexpr auto kHostHandle =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

/// Drivers list their types with the plainest first.
static std::optional<uint32_t> findType(uint32_t allowed, Block::Kind kind) {
  constexpr VkMemoryPropertyFlags kCoherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  bool isOnDevice = kind == Block::Kind::OnDevice;
  const VkPhysicalDeviceMemoryProperties &memory = Gpu::get().memory;
  for (VkMemoryPropertyFlags wanted :
       {isOnDevice ? VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}
                   : kCoherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
        isOnDevice ? 0 : kCoherent})
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type)
      if (allowed >> type & 1 &&
          (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
        return type;
  return std::nullopt;
}

bool Block::create(size_t bytes, uint32_t allowedTypes, const void *source) {
  VkExternalMemoryBufferCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
      kHostHandle};
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .pNext = source ? &external : nullptr,
                          .size = bytes,
                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                   VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (bytes > Gpu::get().maxAllocationBytes ||
      vkCreateBuffer(device, &info, nullptr, &buffer) != VK_SUCCESS)
    return false;
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  std::optional<uint32_t> type =
      findType(allowedTypes & needs.memoryTypeBits, kind);
  if (!type || (source && needs.size > bytes))
    return false;
  VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                  source,
                                  VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  &flags, source ? bytes : needs.size, *type};
  if (vkAllocateMemory(device, &allocation, nullptr, &memory) != VK_SUCCESS ||
      vkBindBufferMemory(device, buffer, memory, 0) != VK_SUCCESS)
    return false;
  VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                  nullptr, buffer};
  address = vkGetBufferDeviceAddress(device, &query);
  return true;
}

std::shared_ptr<Block> Block::allocate(VkDevice device, size_t bytes,
                                       Kind kind) {
  auto block = std::make_shared<Block>(device, kind);
  if (!block->create(bytes, UINT32_MAX, nullptr))
    return nullptr;
  void *first = nullptr;
  if (kind == Kind::Mapped)
    HEDDLE_VK(vkMapMemory, device, block->memory, 0, VK_WHOLE_SIZE, 0, &first);
  else
    first = mmap(nullptr, bytes, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (first == MAP_FAILED)
    return nullptr;
  auto begin = reinterpret_cast<uintptr_t>(first);
  block->extent = {begin, begin + bytes};
  return block;
}

std::shared_ptr<Block> Block::import(VkDevice device, Extent wanted) {
  uintptr_t alignment = Gpu::get().importAlignment;
  if (alignment == 0)
    return nullptr;
  auto block = std::make_shared<Block>(device, Kind::Imported);
  block->extent = {wanted.begin & -alignment,
                   (wanted.end + alignment - 1) & -alignment};
  VkImportMemoryHostPointerInfoEXT source{
      VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
      kHostHandle, std::bit_cast<void *>(block->extent.begin)};
  VkMemoryHostPointerPropertiesEXT types{
      VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  bool works = vkGetMemoryHostPointerPropertiesEXT(device, kHostHandle,
                                                   source.pHostPointer,
                                                   &types) == VK_SUCCESS &&
               block->create(block->extent.end - block->extent.begin,
                             types.memoryTypeBits, &source);
  return works ? block : nullptr;
}

Block::~Block() {
  vkDestroyBuffer(device, buffer, nullptr);
  vkFreeMemory(device, memory, nullptr);
  if (kind == Kind::OnDevice && !extent.isEmpty())
    munmap(std::bit_cast<void *>(extent.begin), extent.end - extent.begin);
}

} // namespace heddle::runtime::vulkan
