// Makes each kernel's pipeline once, launches it, and reads its messages.

#ifndef HEDDLE_RUNTIME_VULKAN_KERNELS_H
#define HEDDLE_RUNTIME_VULKAN_KERNELS_H

#include "Vulkan/Pool.h"
#include "heddle/Runtime/VulkanAbi.h"

namespace heddle::runtime::vulkan {

class Kernels {
public:
  Kernels(VkDevice device, Queue &queue, Pool &pool);

  void launch(const abi::Kernel &kernel, const abi::LaunchShape &shape,
              std::span<const char> parameters);

  /// Whether a launch since the last report may have logged anything.
  bool mayHaveMessages() const { return isLogInUse; }
  /// Prints the log, and ends the run if an assertion has failed. All launches
  /// must have finished.
  void report();

private:
  struct Pipeline {
    VkPipeline handle = nullptr;
    uint32_t kernel = 0;
  };

  Pipeline create(const abi::Kernel &kernel, uint32_t threads);
  /// The first of its strings.
  const char *getText(heddle::vulkan::Message message) const;
  /// Returns the words that follow it.
  std::span<const uint32_t> print(std::span<const uint32_t> words) const;

  VkDevice device;
  Queue &queue;
  Pool &pool;
  VkPipelineLayout layout = nullptr;
  /// By kernel and number of threads.
  std::map<std::pair<const abi::Kernel *, uint32_t>, Pipeline> pipelines;
  std::vector<const abi::Kernel *> kernels;
  heddle::vulkan::Log *log = nullptr;
  bool isLogInUse = false;
  /// Of the last launch that prints.
  const char *printedAt = nullptr;
};

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_KERNELS_H
