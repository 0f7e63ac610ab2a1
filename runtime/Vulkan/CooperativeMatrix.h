// VK_KHR_cooperative_matrix, which Debian 12's headers predate.

#ifndef HEDDLE_RUNTIME_VULKAN_COOPERATIVEMATRIX_H
#define HEDDLE_RUNTIME_VULKAN_COOPERATIVEMATRIX_H

#include <volk.h>

namespace heddle::runtime::vulkan {

inline constexpr const char *kMatrixExtension = "VK_KHR_cooperative_matrix";

struct MatrixFeatures {
  VkStructureType sType = static_cast<VkStructureType>(1000506000);
  void *pNext = nullptr;
  VkBool32 cooperativeMatrix = VK_FALSE;
  VkBool32 cooperativeMatrixRobustBufferAccess = VK_FALSE;
};

struct MatrixProperties {
  static constexpr uint32_t kSubgroupScope = 3;
  /// VkComponentTypeKHR, as MLIR spells it.
  static constexpr const char *kTypes[] = {"f16",  "f32", "f64", "si8",
                                           "si16", "i32", "i64", "ui8"};

  VkStructureType sType = static_cast<VkStructureType>(1000506001);
  void *pNext = nullptr;
  uint32_t m = 0, n = 0, k = 0;
  uint32_t a = 0, b = 0, c = 0, result = 0;
  VkBool32 saturatingAccumulation = VK_FALSE;
  uint32_t scope = 0;
};

using GetMatrixProperties = VkResult (*)(VkPhysicalDevice, uint32_t *,
                                         MatrixProperties *);

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_COOPERATIVEMATRIX_H
