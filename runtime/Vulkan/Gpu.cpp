// Finds the Vulkan device, and what it can do.

#define VOLK_IMPLEMENTATION
#include "Vulkan/Gpu.h"

#include "Activity.h"
#include "Device.h"
#include "Diagnostics.h"
#include "Ranks.h"
#include "Vulkan/CooperativeMatrix.h"

#include <algorithm>
#include <cstring>
#include <sstream>

namespace heddle::runtime::vulkan {

namespace {

std::string describe(VkResult result) {
  switch (result) {
  case VK_ERROR_OUT_OF_HOST_MEMORY:
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return "out of memory";
  case VK_ERROR_DEVICE_LOST:
    return "the device was lost, as when a kernel faults or runs too long";
  case VK_ERROR_INCOMPATIBLE_DRIVER:
    return "no driver is installed";
  default:
    return "error " + std::to_string(result);
  }
}

std::string spell(auto... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// What a function lists, which takes a count and an array last.
template <typename T>
std::vector<T> list(auto function, auto... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<T> all(count);
  function(arguments..., &count, all.data());
  all.resize(count);
  return all;
}

/// All that the device has, as a chain that also turns it on.
struct Features {
  Features(VkPhysicalDevice device, bool hasAtomicFloat, bool hasMatrices) {
    auto append = [last = &core.pNext](auto &next) mutable {
      *last = &next;
      last = &next.pNext;
    };
    append(v11);
    append(v12);
    append(v13);
    if (hasAtomicFloat)
      append(atomics);
    if (hasMatrices)
      append(matrices);
    vkGetPhysicalDeviceFeatures2(device, &core);
    // These would only slow kernels down.
    core.features.robustBufferAccess = VK_FALSE;
    v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
  }
  Features(const Features &) = delete;

  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  MatrixFeatures matrices;
};

constexpr const char *kAtomicFloat = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
constexpr const char *kHostMemory = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;

int getRank(const Gpu &gpu) {
  constexpr std::array kWorstFirst = {VK_PHYSICAL_DEVICE_TYPE_CPU,
                                      VK_PHYSICAL_DEVICE_TYPE_OTHER,
                                      VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
                                      VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                      VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
  return gpu.problem.empty()
             ? static_cast<int>(
                   std::ranges::find(kWorstFirst, gpu.properties.deviceType) -
                   kWorstFirst.begin())
             : -1;
}

} // namespace

void check(VkResult result, const char *function) {
  if (result != VK_SUCCESS)
    fail(Activity::current.where, "%s failed: %s", function,
         describe(result).c_str());
}

bool Gpu::hasExtension(const char *extension) const {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties &own) {
    return std::strcmp(own.extensionName, extension) == 0;
  });
}

void Gpu::readLimits() {
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT host{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceVulkan13Properties v13{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES,
      hasExtension(kHostMemory) ? &host : nullptr};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): an output.
  VkPhysicalDeviceVulkan12Properties v12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &v13};
  VkPhysicalDeviceVulkan11Properties v11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v12};
  VkPhysicalDeviceProperties2 all{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vkGetPhysicalDeviceProperties2(handle, &all);
  vkGetPhysicalDeviceMemoryProperties(handle, &memory);
  importAlignment = host.minImportedHostPointerAlignment;
  maxAllocationBytes = v11.maxMemoryAllocationSize;

  const VkPhysicalDeviceLimits &limits = properties.limits;
  maxThreads = std::min(limits.maxComputeWorkGroupInvocations,
                        limits.maxComputeWorkGroupSize[0]);
  // The most programs are right with 32 lanes.
  uint32_t lanes = std::clamp<uint32_t>(abi::kSubgroupSize, v13.minSubgroupSize,
                                        v13.maxSubgroupSize);
  if (v13.minSubgroupSize != v13.maxSubgroupSize) {
    requiredSubgroupSize = lanes;
    maxThreads = std::min(maxThreads, lanes * v13.maxComputeWorkgroupSubgroups);
  }
  constexpr VkSubgroupFeatureFlags kNeeded =
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  if ((v11.subgroupSupportedOperations & kNeeded) != kNeeded ||
      lanes > abi::kMaxSubgroupSize ||
      (requiredSubgroupSize &&
       !(v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)))
    problem =
        name +
        " lacks subgroups of a fixed size, up to 64, with ballots and shuffles";

  traits = spell("subgroup=", lanes, ",threads=", maxThreads,
                 ",shared=", limits.maxComputeSharedMemorySize,
                 ",push=", limits.maxPushConstantsSize);
  for (auto [word, holds] :
       std::initializer_list<std::pair<const char *, bool>>{
           {",no-subgroupArithmetic", !(v11.subgroupSupportedOperations &
                                        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)},
           {",no-shaderSignedZeroInfNanPreserve",
            !(v12.shaderSignedZeroInfNanPreserveFloat16 &&
              v12.shaderSignedZeroInfNanPreserveFloat32 &&
              v12.shaderSignedZeroInfNanPreserveFloat64)},
           {",shaderDenormPreserve", v12.shaderDenormPreserveFloat16 &&
                                         v12.shaderDenormPreserveFloat32 &&
                                         v12.shaderDenormPreserveFloat64},
           {",shaderRoundingModeRTE", v12.shaderRoundingModeRTEFloat16 &&
                                          v12.shaderRoundingModeRTEFloat32 &&
                                          v12.shaderRoundingModeRTEFloat64},
           {",llvmpipe", v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE}})
    traits += holds ? word : "";
}

void Gpu::addProducts(VkInstance instance) {
  auto get = reinterpret_cast<GetMatrixProperties>(vkGetInstanceProcAddr(
      instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  constexpr auto &kTypes = MatrixProperties::kTypes;
  for (const MatrixProperties &p : list<MatrixProperties>(get, handle))
    if (p.scope == MatrixProperties::kSubgroupScope &&
        !p.saturatingAccumulation && p.c == p.result &&
        std::max({p.a, p.b, p.c}) < std::size(kTypes))
      traits += spell(",mma=", p.m, "x", p.n, "x", p.k, ":", kTypes[p.a], ":",
                      kTypes[p.b], ":", kTypes[p.c]);
}

Gpu::Gpu(VkInstance instance, VkPhysicalDevice device) : handle(device) {
  vkGetPhysicalDeviceProperties(device, &properties);
  name = properties.deviceName;
  if (properties.apiVersion < VK_API_VERSION_1_3) {
    problem = name + " lacks Vulkan 1.3";
    return;
  }
  extensions = list<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties,
                                           device, nullptr);
  auto families = list<VkQueueFamilyProperties>(
      vkGetPhysicalDeviceQueueFamilyProperties, device);
  queueFamily =
      std::ranges::find_if(families,
                           [](const auto &family) {
                             return family.queueFlags & VK_QUEUE_COMPUTE_BIT;
                           }) -
      families.begin();
  Features has(device, hasExtension(kAtomicFloat),
               hasExtension(kMatrixExtension));
  if (queueFamily == families.size() || !has.core.features.shaderInt64)
    problem = name + " lacks a compute queue, or shaderInt64";

  readLimits();
  if (has.matrices.cooperativeMatrix)
    addProducts(instance);
  for (auto [word, holds] :
       std::initializer_list<std::pair<const char *, bool>>{
           {",no-cooperativeMatrix", !traits.contains("mma=")},
           {",no-shaderBufferInt64Atomics", !has.v12.shaderBufferInt64Atomics},
           {",no-shaderSharedInt64Atomics", !has.v12.shaderSharedInt64Atomics},
           {",no-shaderFloat16", !has.v12.shaderFloat16},
           {",no-shaderFloat64", !has.core.features.shaderFloat64},
           {",no-shaderInt8", !has.v12.shaderInt8},
           {",no-shaderInt16", !has.core.features.shaderInt16},
           {",no-storageBuffer8BitAccess", !has.v12.storageBuffer8BitAccess},
           {",no-storageBuffer16BitAccess", !has.v11.storageBuffer16BitAccess},
           {",shaderBufferFloat32AtomicAdd",
            has.atomics.shaderBufferFloat32AtomicAdd}})
    traits += holds ? word : "";
  if (const char *more = std::getenv("HEDDLE_VULKAN_TRAITS"); more && *more)
    traits += std::string(",") + more;
  if (traits.contains("no-externalMemoryHost"))
    importAlignment = 0;
}

Gpu Gpu::find() {
  Gpu best;
  best.problem = "the Vulkan loader, libvulkan.so.1, cannot be loaded";
  if (volkInitialize() != VK_SUCCESS)
    return best;
  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pEngineName = "Heddle",
                                .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  if (VkResult result = vkCreateInstance(&info, nullptr, &instance)) {
    best.problem = "the Vulkan loader says: " + describe(result);
    return best;
  }
  volkLoadInstanceOnly(instance);
  best.problem = "Vulkan's drivers find no device";
  std::vector<Gpu> gpus;
  for (VkPhysicalDevice device :
       list<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance))
    gpus.push_back(Gpu(instance, device));
  if (gpus.empty())
    return best;
  // The ranks of a job share out the best kind.
  std::erase_if(gpus, [most = getRank(std::ranges::max(gpus, {}, getRank))](
                          const Gpu &gpu) { return getRank(gpu) < most; });
  return gpus[getLocalRank() % gpus.size()];
}

const Gpu &Gpu::get() {
  // Never destroyed, since other threads may outlive main.
  static const auto &gpu = *new Gpu(find());
  return gpu;
}

VkDevice Gpu::open() const {
  if (!problem.empty())
    fail(Activity::current.where, "cannot use Vulkan: %s", problem.c_str());
  Features features(handle, hasExtension(kAtomicFloat),
                    hasExtension(kMatrixExtension));
  std::vector<const char *> enabled = {kAtomicFloat, kHostMemory,
                                       kMatrixExtension};
  std::erase_if(
      enabled, [&](const char *extension) { return !hasExtension(extension); });
  float priority = 1;
  VkDeviceQueueCreateInfo queue{.sType =
                                    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                .queueFamilyIndex = queueFamily,
                                .queueCount = 1,
                                .pQueuePriorities = &priority};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = &features.core,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .enabledExtensionCount =
                              static_cast<uint32_t>(enabled.size()),
                          .ppEnabledExtensionNames = enabled.data()};
  VkDevice device = nullptr;
  HEDDLE_VK(vkCreateDevice, handle, &info, nullptr, &device);
  volkLoadDevice(device);
  return device;
}

} // namespace heddle::runtime::vulkan

const char *heddle::runtime::findVulkanGpu(abi::GpuInfo &info) {
  const vulkan::Gpu &gpu = vulkan::Gpu::get();
  info = {gpu.name.c_str(), gpu.traits.c_str(),
          gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
  return gpu.problem.empty() ? nullptr : gpu.problem.c_str();
}
