// Runs commands in order, in batches.

#ifndef HEDDLE_RUNTIME_VULKAN_QUEUE_H
#define HEDDLE_RUNTIME_VULKAN_QUEUE_H

#include "Vulkan/Gpu.h"

#include <array>
#include <deque>
#include <functional>

namespace heddle::runtime::vulkan {

/// A value of the queue's timeline semaphore.
using Time = uint64_t;

class Queue {
public:
  explicit Queue(VkDevice device);

  /// Has `record` add commands, which follow all earlier ones.
  void add(const std::function<void(VkCommandBuffer)> &record);
  /// When all commands so far will have finished.
  Time getEnd() const { return submitted + (numCommands > 0); }
  bool hasReached(Time time) const { return time <= reached; }
  void wait(Time time);
  /// Calls `action` once the commands so far have finished.
  void afterwards(std::function<void()> action);

private:
  void submit();

  VkDevice device;
  VkQueue queue = nullptr;
  VkSemaphore semaphore = nullptr;
  /// Used in turn. The host waits if it gets further ahead.
  std::array<VkCommandBuffer, 4> buffers{};
  Time submitted = 0, reached = 0;
  /// Batches start small, so that the device starts soon, and double.
  int numCommands = 0, batchSize = 1;
  std::deque<std::pair<Time, std::function<void()>>> actions;
};

} // namespace heddle::runtime::vulkan

#endif // HEDDLE_RUNTIME_VULKAN_QUEUE_H
