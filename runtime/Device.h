// What the runtime needs from a device.

#ifndef HEDDLE_RUNTIME_DEVICE_H
#define HEDDLE_RUNTIME_DEVICE_H

#include "heddle/Runtime/Abi.h"

namespace heddle::runtime {

/// Each call returns when its work is done, and any number of threads may call
/// at once. The caller has checked the arguments and sees to ordering.
class Device {
public:
  /// Returns memory aligned to kBufferAlignment, or null if there is none.
  virtual void *allocate(int64_t bytes) = 0;
  virtual void deallocate(void *buffer) = 0;
  virtual void copy(const abi::View &to, const abi::View &from) = 0;
  virtual void fill(const abi::View &to, const void *element) = 0;
  /// The grid is not empty.
  virtual void launch(abi::Kernel &kernel, const abi::LaunchShape &shape,
                      const void *arguments) = 0;

protected:
  ~Device() = default;
};

Device &cpuDevice();

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_DEVICE_H
