// The calls in which CUDA differs from HIP.

#include "Activity.h"
#include "CUDA/Declarations.h"
#include "Diagnostics.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

namespace heddle::runtime::vendor {

namespace {

using namespace cuda;

const Vendor kNvidia = {
    abi::Api::Cuda, "CUDA", "NVIDIA's driver", "CUDA 11.8", {"libcuda.so.1"}};

class CudaDriver final : public Driver {
public:
  CudaDriver() : Driver(kNvidia) {
    if (!findGpu())
      return;
    arch = std::to_string(10 * getAttribute(CapabilityMajor) +
                          getAttribute(CapabilityMinor));
    usesHostPointers = getAttribute(UsesHostPointers);
    hasPools = getAttribute(HasMemoryPools);
    residentThreads = int64_t{getAttribute(Multiprocessors)} *
                      getAttribute(ThreadsPerMultiprocessor);
    maxSharedBytes = getAttribute(MaxSharedBytes);
  }

  std::string describe(Result result) const override {
    const char *code = nullptr;
    const char *text = nullptr;
    if (errorName.attempt(result, &code) || errorText.attempt(result, &text))
      return "CUDA error " + std::to_string(result);
    return std::string(text) + " (" + code + ")";
  }

  void enter(int gpu) const override {
    static constinit std::mutex mutex;
    static auto &contexts = *new std::vector<void *>(numGpus);
    std::lock_guard lock(mutex);
    if (!contexts[gpu])
      retainContext(&contexts[gpu], getHandle(gpu));
    setContext(contexts[gpu]);
  }

  ModuleHandle load(const abi::Image &image) const override {
    ModuleHandle module = nullptr;
    std::array<char, 4096> log{};
    std::array options = {JitOption::ErrorLog, JitOption::ErrorLogBytes};
    std::array<uintptr_t, 2> values = {reinterpret_cast<uintptr_t>(log.data()),
                                       log.size() - 1};
    Result result = loadModule.attempt(&module, image.code, options.size(),
                                       options.data(), values.data());
    if (result != Success && log.front())
      fail(Activity::current.where,
           "NVIDIA's driver refuses the kernels: %s\n%s",
           describe(result).c_str(), log.data());
    loadModule.check(result);
    return module;
  }

  /// Without this, a launch gets 48 KiB at most.
  void allowDynamicBytes(FunctionHandle function, int bytes) const override {
    setFunctionAttribute(function, kMaxDynamicSharedBytes, bytes);
  }

  void launch(FunctionHandle function, const abi::LaunchShape &shape,
              Parameters parameters, StreamHandle stream) const override {
    LaunchAttribute cluster;
    LaunchConfig config = {
        {},     {},       static_cast<unsigned>(shape.dynamicSharedBytes),
        stream, &cluster, std::ranges::count(shape.cluster, 1) == 3 ? 0U : 1U};
    std::ranges::copy(shape.grid, config.grid);
    std::ranges::copy(shape.block, config.block);
    std::ranges::copy(shape.cluster, cluster.value);
    size_t bytes = parameters.packed.size();
    PackedParameters packed = {
        .data = parameters.packed.data(), .bytes = &bytes, .end = 0};
    launchKernel(&config, function, parameters.pointers,
                 bytes > 0 ? &packed : nullptr);
  }

  void copy(Rows to, Rows from, size_t width, size_t height,
            StreamHandle stream) const override {
    if (height == 1)
      return copyRun(to.first, from.first, width, stream);
    Copy2D rows = {{.device = from.first, .pitch = from.pitch},
                   {.device = to.first, .pitch = to.pitch},
                   width,
                   height};
    copyRows(&rows, stream);
  }

  void encode(const abi::TensorMap &map, void *encoded) const override {
    if (!encodeTensorMap)
      return Driver::encode(map, encoded);
    std::array<uint32_t, abi::TensorMap::kMaxRank> steps = {1, 1, 1, 1, 1};
    encodeTensorMap(encoded, map.type, map.rank, map.data, map.sizes,
                    map.strideBytes + 1, map.box, steps.data(),
                    /*interleave=*/0, map.swizzle, map.promotion,
                    map.fillsWithNaN);
  }

private:
  Function<Result, const char **> errorName = find("cuGetErrorName");
  Function<Result, const char **> errorText = find("cuGetErrorString");
  Function<void **, int> retainContext = find("cuDevicePrimaryCtxRetain");
  Function<void *> setContext = find("cuCtxSetCurrent");
  Function<ModuleHandle *, const void *, unsigned, JitOption *, uintptr_t *>
      loadModule = find("cuModuleLoadDataEx");
  Function<FunctionHandle, int, int> setFunctionAttribute =
      find("cuFuncSetAttribute");
  Function<const LaunchConfig *, FunctionHandle, void *const *,
           PackedParameters *>
      launchKernel = find("cuLaunchKernelEx");
  Function<Address, Address, size_t, StreamHandle> copyRun =
      find("cuMemcpyAsync");
  Function<const Copy2D *, StreamHandle> copyRows = find("cuMemcpy2DAsync_v2");
  Function<void *, int, unsigned, void *, const uint64_t *, const uint64_t *,
           const uint32_t *, const uint32_t *, int, int, int, int>
      encodeTensorMap = find("cuTensorMapEncodeTiled", /*isNeeded=*/false);
};

} // namespace

const Driver &cudaDriver() {
  // Never destroyed, since other threads may outlive main.
  static const auto &loaded = *new CudaDriver;
  return loaded;
}

} // namespace heddle::runtime::vendor
