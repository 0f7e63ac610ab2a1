// Makes each kernel's pipeline once, launches it, and reads its messages.

#include "Vulkan/Kernels.h"

#include "Activity.h"
#include "Assertions.h"
#include "Diagnostics.h"
#include "Printing.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace heddle::runtime::vulkan {

using namespace heddle::vulkan;

static uint32_t getMaxPushBytes() {
  return Gpu::get().properties.limits.maxPushConstantsSize;
}

Kernels::Kernels(VkDevice device, Queue &queue, Pool &pool)
    : device(device), queue(queue), pool(pool) {
  VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, getMaxPushBytes()};
  VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &range};
  HEDDLE_VK(vkCreatePipelineLayout, device, &info, nullptr, &layout);
}

Kernels::Pipeline Kernels::create(const abi::Kernel &kernel, uint32_t threads) {
  if (threads > Gpu::get().maxThreads)
    fail(Activity::current.where,
         "kernel '%s' is launched with %u threads, but this GPU takes %u",
         kernel.name, threads, Gpu::get().maxThreads);
  std::vector<uint32_t> words(kernel.image->bytes / sizeof(uint32_t));
  std::memcpy(words.data(), kernel.image->code, kernel.image->bytes);
  VkShaderModuleCreateInfo code{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = static_cast<size_t>(kernel.image->bytes),
      .pCode = words.data()};
  VkShaderModule module = nullptr;
  HEDDLE_VK(vkCreateShaderModule, device, &code, nullptr, &module);

  VkSpecializationMapEntry entry{kThreadsConstant, 0, sizeof(threads)};
  VkSpecializationInfo constants{1, &entry, sizeof(threads), &threads};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo lanes{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      nullptr, Gpu::get().requiredSubgroupSize};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = lanes.requiredSubgroupSize ? &lanes : nullptr,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = kernel.symbol,
                .pSpecializationInfo = &constants},
      .layout = layout};
  Pipeline pipeline = {.kernel = static_cast<uint32_t>(kernels.size())};
  HEDDLE_VK(vkCreateComputePipelines, device, nullptr, 1, &info, nullptr,
            &pipeline.handle);
  vkDestroyShaderModule(device, module, nullptr);
  kernels.push_back(&kernel);
  return pipeline;
}

/// In as many pieces as the device's limits call for.
static void dispatch(VkCommandBuffer buffer, VkPipelineLayout layout,
                     const Header &header) {
  const uint32_t *most = Gpu::get().properties.limits.maxComputeWorkGroupCount;
  std::array<uint32_t, 3> first{};
  auto count = [&](size_t dim) {
    return std::min(header.grid[dim] - first[dim], most[dim]);
  };
  for (first[2] = 0; first[2] < header.grid[2]; first[2] += count(2)) {
    for (first[1] = 0; first[1] < header.grid[1]; first[1] += count(1)) {
      for (first[0] = 0; first[0] < header.grid[0]; first[0] += count(0)) {
        if (first != decltype(first){})
          vkCmdPushConstants(buffer, layout, VK_SHADER_STAGE_COMPUTE_BIT,
                             offsetof(Header, firstBlock), sizeof(first),
                             first.data());
        vkCmdDispatch(buffer, count(0), count(1), count(2));
      }
    }
  }
}

void Kernels::launch(const abi::Kernel &kernel, const abi::LaunchShape &shape,
                     std::span<const char> parameters) {
  auto threads =
      static_cast<uint32_t>(shape.block[0] * shape.block[1] * shape.block[2]);
  Pipeline &pipeline = pipelines[{&kernel, threads}];
  if (!pipeline.handle)
    pipeline = create(kernel, threads);
  Header header = {.kernel = pipeline.kernel,
                   .dynamicSharedBytes =
                       static_cast<uint32_t>(shape.dynamicSharedBytes)};
  std::ranges::copy(shape.grid, header.grid);
  std::ranges::copy(shape.block, header.block);
  if (*kernel.image->messages || kernel.flags & abi::Prints) {
    if (!log) {
      log = reinterpret_cast<Log *>(pool.allocateMapped(sizeof(Log)));
      log->failureWords = log->printWords = 0;
    }
    header.log = pool.getAddress(log);
    isLogInUse = true;
  }
  if (kernel.flags & abi::Prints)
    printedAt = Activity::current.where;

  char *spilled = nullptr;
  VkDeviceAddress address = 0;
  if (kernel.flags & kSpillsParameters) {
    spilled = pool.allocateMapped(std::ssize(parameters));
    std::ranges::copy(parameters, spilled);
    address = pool.getAddress(spilled);
    parameters = {reinterpret_cast<char *>(&address), sizeof(address)};
  }
  std::vector<uint32_t> words((sizeof(header) + parameters.size() + 3) / 4);
  std::memcpy(words.data(), &header, sizeof(header));
  std::ranges::copy(parameters,
                    reinterpret_cast<char *>(words.data()) + sizeof(header));
  queue.add([&](VkCommandBuffer buffer) {
    vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    vkCmdPushConstants(buffer, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       4 * words.size(), words.data());
    dispatch(buffer, layout, header);
  });
  if (spilled)
    pool.release(spilled);
}

const char *Kernels::getText(Message message) const {
  return kernels[message.kernel]->image->messages + message.text;
}

static const char *getNext(const char *text) {
  return text + std::strlen(text) + 1;
}

std::span<const uint32_t>
Kernels::print(std::span<const uint32_t> words) const {
  const char *format = getText({words[0], words[1]});
  const uint32_t *word = &words[2];
  printRecorded(format, [&, kind = getNext(format)]() mutable -> uint64_t {
    uint64_t bits = *word++;
    char own = *kind++;
    if (own == Int64 || own == Double)
      bits |= uint64_t{*word++} << 32;
    return own == Float
               ? std::bit_cast<uint64_t>(
                     double{std::bit_cast<float>(static_cast<uint32_t>(bits))})
               : bits;
  });
  return words.subspan(word - words.data());
}

void Kernels::report() {
  if (!std::exchange(isLogInUse, false))
    return;
  // The log is empty after an error too, since more calls may follow.
  size_t printWords = std::exchange(log->printWords, 0);
  size_t failureWords = std::exchange(log->failureWords, 0);
  if (printWords > Log::kMaxPrintWords)
    fail(printedAt,
         "Vulkan keeps only %zu bytes of gpu.printf's arguments between waits; "
         "use --target cpu",
         sizeof(Log::prints));
  for (std::span<const uint32_t> words(log->prints, printWords);
       !words.empty();)
    words = print(words);

  std::vector<FailedAssertion> failures;
  std::span all(
      log->failures,
      std::min<size_t>(failureWords * sizeof(uint32_t) / sizeof(Failure),
                       Log::kMaxFailures));
  for (const Failure &failure : all) {
    const char *where = getText(failure.message);
    if (failure.message.kernel == all.front().message.kernel &&
        std::ranges::equal(failure.block, all.front().block))
      failures.push_back(
          {where,
           getNext(where),
           getNext(getNext(where)),
           {failure.block[0], failure.block[1], failure.block[2]},
           {failure.thread[0], failure.thread[1], failure.thread[2]}});
  }
  if (!failures.empty())
    reportAssertions(kernels[all.front().message.kernel]->name, failures);
}

} // namespace heddle::runtime::vulkan
