// The calls in which HIP differs from CUDA.

#include "Activity.h"
#include "Diagnostics.h"
#include "HIP/Declarations.h"

#include <cstring>

namespace heddle::runtime::vendor {

namespace {

using namespace hip;

const Vendor kAmd = {abi::Api::Hip,
                     "HIP",
                     "AMD's runtime",
                     "ROCm 6",
                     {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
                      "/opt/rocm/lib/libamdhip64.so"}};

class HipDriver final : public Driver {
public:
  /// Registered memory may lie elsewhere for the GPU, whatever HIP reports.
  HipDriver() : Driver(kAmd) {
    if (!findGpu())
      return;
    PropertiesR0000 properties{};
    if (Result result = getProperties.attempt(&properties, firstGpu))
      problem = "AMD's runtime says: " + describe(result);
    arch.assign(properties.arch, std::strcspn(properties.arch, ":"));
    hasPools = getAttribute(HasMemoryPools);
    residentThreads = int64_t{getAttribute(Multiprocessors)} *
                      getAttribute(ThreadsPerMultiprocessor);
    maxSharedBytes = getAttribute(MaxSharedBytes);
  }

  std::string describe(Result result) const override {
    auto call = [&](Symbol symbol) {
      return std::string(
          reinterpret_cast<const char *(*)(Result)>(symbol.address)(result));
    };
    return call(errorText) + " (" + call(errorName) + ")";
  }

  void enter(int gpu) const override { setDevice(gpu); }

  ModuleHandle load(const abi::Image &image) const override {
    // An aligned copy, which HIP may read for as long as the module lives.
    void *code =
        std::memcpy(::operator new(image.bytes), image.code, image.bytes);
    ModuleHandle module = nullptr;
    loadModule(&module, code);
    return module;
  }

  void launch(FunctionHandle function, const abi::LaunchShape &shape,
              Parameters parameters, StreamHandle stream) const override {
    for (int dim = 0; dim < 3; ++dim)
      if (shape.grid[dim] * shape.block[dim] > UINT32_MAX)
        fail(Activity::current.where,
             "an AMD GPU takes fewer than 2^32 threads along each dimension");
    size_t bytes = parameters.packed.size();
    PackedParameters packed = {.data = parameters.packed.data(),
                               .bytes = &bytes,
                               .end = kParametersEnd};
    launchKernel(function, shape.grid[0], shape.grid[1], shape.grid[2],
                 shape.block[0], shape.block[1], shape.block[2],
                 shape.dynamicSharedBytes, stream, parameters.pointers,
                 bytes > 0 ? &packed : nullptr);
  }

  void copy(Rows to, Rows from, size_t width, size_t height,
            StreamHandle stream) const override {
    if (height == 1)
      return copyRun(to.first, from.first, width, kAnyDirection, stream);
    copyRows(to.first, to.pitch, from.first, from.pitch, width, height,
             kAnyDirection, stream);
  }

private:
  Symbol errorName = find("hipGetErrorName");
  Symbol errorText = find("hipGetErrorString");
  Function<PropertiesR0000 *, int> getProperties =
      find("hipGetDevicePropertiesR0000");
  Function<int> setDevice = find("hipSetDevice");
  Function<ModuleHandle *, const void *> loadModule = find("hipModuleLoadData");
  Function<FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned,
           unsigned, unsigned, StreamHandle, void *const *, PackedParameters *>
      launchKernel = find("hipModuleLaunchKernel");
  Function<Address, Address, size_t, int, StreamHandle> copyRun =
      find("hipMemcpyAsync");
  Function<Address, size_t, Address, size_t, size_t, size_t, int, StreamHandle>
      copyRows = find("hipMemcpy2DAsync");
};

} // namespace

const Driver &hipDriver() {
  // Never destroyed, since other threads may outlive main.
  static const auto &loaded = *new HipDriver;
  return loaded;
}

} // namespace heddle::runtime::vendor
