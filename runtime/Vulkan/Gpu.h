// Finds the Vulkan device, and what it can do.

#ifndef HEDDLE_RUNTIME_VULKAN_GPU_H
#define HEDDLE_RUNTIME_VULKAN_GPU_H

#include <string>
#include <vector>
#include <volk.h>

namespace heddle::runtime::vulkan {

/// Ends the run at the current op, unless `result` is VK_SUCCESS.
void check(VkResult result, const char *function);

/// Calls a function of Vulkan's that must not fail.
#define HEDDLE_VK(FUNCTION, ...) check(FUNCTION(__VA_ARGS__), #FUNCTION)

class Gpu {
public:
  /// The best that has what Heddle needs.
  static const Gpu &get();

  /// Makes the logical device, with all the features that `traits` promises.
  VkDevice open() const;

  /// If not empty, why there is none.
  std::string problem;
  /// As in abi::GpuInfo.
  std::string name, traits;
  VkPhysicalDevice handle = nullptr;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  uint32_t queueFamily = 0;
  uint32_t maxThreads = 0;
  /// What a pipeline must ask for, or 0 if there is no choice.
  uint32_t requiredSubgroupSize = 0;
  /// Of host memory that it can use in place, or 0 if it cannot.
  VkDeviceSize importAlignment = 0;
  VkDeviceSize maxAllocationBytes = 0;

private:
  Gpu() = default;
  Gpu(VkInstance instance, VkPhysicalDevice device);
  static Gpu find();
  bool hasExtension(const char *extension) const;
  void readLimits();
  void addProducts(VkInstance instance);

  std::vector<VkExtensionProperties> extensions;
};

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_GPU_H
