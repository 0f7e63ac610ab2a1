// Runs commands in order, in batches.

#include "Vulkan/Queue.h"

#include <algorithm>

namespace heddle::runtime::vulkan {

static constexpr int kMaxBatchSize = 256;

/// Makes what earlier commands wrote visible to `later`.
static void addBarrier(VkCommandBuffer buffer, VkPipelineStageFlags later) {
  VkMemoryBarrier barrier{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(buffer,
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                           VK_PIPELINE_STAGE_TRANSFER_BIT,
                       later, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

Queue::Queue(VkDevice device) : device(device) {
  uint32_t family = Gpu::get().queueFamily;
  vkGetDeviceQueue(device, family, 0, &queue);
  VkSemaphoreTypeCreateInfo timeline{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                             &timeline};
  HEDDLE_VK(vkCreateSemaphore, device, &info, nullptr, &semaphore);
  VkCommandPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
      VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
  VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandBufferCount = static_cast<uint32_t>(buffers.size())};
  HEDDLE_VK(vkCreateCommandPool, device, &pool, nullptr,
            &allocation.commandPool);
  HEDDLE_VK(vkAllocateCommandBuffers, device, &allocation, buffers.data());
}

void Queue::add(const std::function<void(VkCommandBuffer)> &record) {
  VkCommandBuffer buffer = buffers[submitted % buffers.size()];
  if (numCommands == 0) {
    if (submitted >= buffers.size())
      wait(submitted + 1 - buffers.size());
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                   nullptr,
                                   VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    HEDDLE_VK(vkBeginCommandBuffer, buffer, &begin);
  }
  addBarrier(buffer, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                         VK_PIPELINE_STAGE_TRANSFER_BIT);
  record(buffer);
  if (++numCommands < batchSize)
    return;
  submit();
  batchSize = std::min(2 * batchSize, kMaxBatchSize);
}

void Queue::submit() {
  VkCommandBuffer buffer = buffers[submitted++ % buffers.size()];
  numCommands = 0;
  addBarrier(buffer, VK_PIPELINE_STAGE_HOST_BIT);
  HEDDLE_VK(vkEndCommandBuffer, buffer);
  VkTimelineSemaphoreSubmitInfo time{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &submitted};
  VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .pNext = &time,
                    .commandBufferCount = 1,
                    .pCommandBuffers = &buffer,
                    .signalSemaphoreCount = 1,
                    .pSignalSemaphores = &semaphore};
  HEDDLE_VK(vkQueueSubmit, queue, 1, &info, nullptr);
}

void Queue::wait(Time time) {
  if (hasReached(time))
    return;
  if (time > submitted)
    submit();
  VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                           .semaphoreCount = 1,
                           .pSemaphores = &semaphore,
                           .pValues = &time};
  HEDDLE_VK(vkWaitSemaphores, device, &info, UINT64_MAX);
  reached = time;
  if (reached == getEnd())
    batchSize = 1;
  for (; !actions.empty() && hasReached(actions.front().first);
       actions.pop_front())
    actions.front().second();
}

void Queue::afterwards(std::function<void()> action) {
  if (hasReached(getEnd()))
    return action();
  actions.emplace_back(getEnd(), std::move(action));
}

} // namespace heddle::runtime::vulkan
