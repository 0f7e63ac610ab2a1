// Finds the GPU, and proves that it works.

#include "CUDA/Gpu.h"

#include "heddle/Runtime/Abi.h"

#include <array>

namespace heddle::runtime::cuda {

static Gpu findGpu() {
  Gpu gpu;
  gpu.problem = driver().problem;
  if (!gpu.problem.empty())
    return gpu;
  std::array<char, 256> name{};
  Result result = driver().init.attempt(0);
  if (result == Success)
    result = driver().getDevice.attempt(&gpu.device, 0);
  if (result == Success)
    result = driver().getName.attempt(name.data(), name.size() - 1, gpu.device);
  if (result != Success)
    gpu.problem = "NVIDIA's driver says: " + driver().describe(result);
  gpu.name = name.data();
  return gpu;
}

const Gpu &Gpu::get() {
  static const auto &gpu = *new Gpu(findGpu());
  return gpu;
}

int Gpu::attribute(DeviceAttribute which) const {
  int value = 0;
  return driver().getAttribute.attempt(&value, which, device) == Success ? value
                                                                         : 0;
}

Result Gpu::enter() const {
  static ContextHandle context = nullptr;
  static const Result retained =
      driver().retainContext.attempt(&context, device);
  return retained == Success ? driver().setContext.attempt(context) : retained;
}

/// Each thread writes the square of its neighbour's id to host memory.
static constexpr const char *kProbe = R"(
.version 6.3
.target sm_75
.address_size 64
.visible .entry heddle_probe(.param .u64 out) {
  .reg .b32 %id, %other;
  .reg .b64 %at;
  mov.u32 %id, %tid.x;
  shfl.sync.bfly.b32 %other, %id, 1, 31, -1;
  mul.lo.u32 %other, %other, %other;
  ld.param.u64 %at, [out];
  mad.wide.u32 %at, %id, 4, %at;
  st.u32 [%at], %other;
  ret;
}
)";

static std::string findFault(const Gpu &gpu) {
  if (!gpu.problem.empty())
    return gpu.problem;
  if (!gpu.attribute(DeviceAttribute::UsesHostPointers))
    return "it cannot use the host's pointers";

  // A page of its own, which a faulty device may keep.
  alignas(4096) static std::array<uint32_t, 1024> answers;
  auto address = reinterpret_cast<Address>(answers.data());
  size_t bytes = sizeof(address);
  PackedParameters parameters = {.data = &address, .bytes = &bytes};
  LaunchConfig config = {
      {1, 1, 1}, {abi::kSubgroupSize, 1, 1}, 0, nullptr, nullptr, 0};
  ModuleHandle module = nullptr;
  FunctionHandle function = nullptr;
  const Driver &api = driver();
  Result result = Success;
  auto fails = [&](Result step) { return (result = step) != Success; };
  if (fails(gpu.enter()) ||
      fails(api.loadModule.attempt(&module, kProbe, 0, nullptr, nullptr)) ||
      fails(api.getFunction.attempt(&function, module, "heddle_probe")) ||
      fails(api.registerHost.attempt(address, sizeof(answers), kMapToDevice)) ||
      fails(api.launch.attempt(&config, function, nullptr, &parameters)) ||
      fails(api.waitForStream.attempt(nullptr)) ||
      fails(api.unregisterHost.attempt(address)))
    return "a test kernel failed: " + api.describe(result);
  for (uint32_t id = 0; id < abi::kSubgroupSize; ++id)
    if (answers[id] != (id ^ 1) * (id ^ 1))
      return "a test kernel gave a wrong answer";
  return "";
}

} // namespace heddle::runtime::cuda

using namespace heddle::runtime::cuda;

const char *heddleFindCuda(const char **name, int32_t *capability) {
  const Gpu &gpu = Gpu::get();
  if (!gpu.problem.empty())
    return gpu.problem.c_str();
  *name = gpu.name.c_str();
  *capability = 10 * gpu.attribute(DeviceAttribute::CapabilityMajor) +
                gpu.attribute(DeviceAttribute::CapabilityMinor);
  return nullptr;
}

const char *heddleProveCuda() {
  static const std::string fault = findFault(Gpu::get());
  return fault.empty() ? nullptr : fault.c_str();
}
