// What the runtime needs from a device.

#ifndef HEDDLE_RUNTIME_DEVICE_H
#define HEDDLE_RUNTIME_DEVICE_H

#include "heddle/Runtime/Abi.h"

namespace heddle::runtime {

/// As abi::Arguments::bytes, for CUDA and HIP: `data` points at the address of
/// each parameter.
inline constexpr int64_t kAddressOfEach = -1;

/// Any number of threads may call at once. The caller has checked the arguments
/// against the limits of all devices, and has set its Activity. The device sees
/// to the order of ops, by the rules in docs/runtime.md.
class Device {
public:
  /// The grid may be empty.
  virtual abi::Token launch(const abi::Order &order, abi::Kernel &kernel,
                            const abi::LaunchShape &shape,
                            const abi::Arguments &arguments) = 0;
  virtual abi::Token wait(const abi::Order &order) = 0;
  /// Gives memory aligned to kBufferAlignment, or null if there is none.
  virtual abi::Token allocate(const abi::Order &order, int64_t bytes,
                              bool isShared, void *&buffer) = 0;
  virtual abi::Token deallocate(const abi::Order &order, void *buffer) = 0;
  virtual abi::Token copy(const abi::Order &order, const abi::View &to,
                          const abi::View &from) = 0;
  virtual abi::Token fill(const abi::Order &order, const abi::View &to,
                          const void *element) = 0;
  /// Returns once no op of any thread is left.
  virtual void finish() = 0;
  /// What kernels take for `map`, which stays alive. `earlier` is null, or what
  /// this returned for it before.
  virtual const void *encode(const abi::TensorMap &map, const void *earlier) {
    return &map;
  }

  // For a device that does not reach all host memory. See Abi.h.
  virtual void registerHost(const abi::View &view) {}
  virtual void unregisterHost(const abi::View &view) {}
  virtual void noteHostBuffer(const abi::View &view) {}
  virtual void forgetHostBuffer(const void *address) {}
  virtual void settle() {}
  /// For the calling thread. Any number that is not negative names some device.
  virtual void select(int32_t number) {}

protected:
  ~Device() = default;
};

Device &cpuDevice();
/// For CUDA or HIP. These end the run if there is no GPU.
Device &vendorDevice(abi::Api api);
Device &vulkanDevice();
/// As heddleFindGpu.
const char *findVendorGpu(abi::Api api, abi::GpuInfo &info);
const char *findVulkanGpu(abi::GpuInfo &info);
/// The one that host ops go to.
Device &currentDevice();
/// Whether `buffer` is from gpu.alloc, and not yet freed.
bool isDeviceBuffer(void *buffer);

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_DEVICE_H
