// Loads each image and each kernel once, and launches them.

#ifndef HEDDLE_RUNTIME_CUDA_KERNELS_H
#define HEDDLE_RUNTIME_CUDA_KERNELS_H

#include "CUDA/Driver.h"
#include "heddle/Runtime/Abi.h"

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace heddle::runtime::cuda {

struct LoadedKernel {
  void launch(const abi::LaunchShape &shape, const abi::Arguments &arguments,
              StreamHandle stream) const;
  void resetPrintCounter() const;

  FunctionHandle function = nullptr;
  /// Of its image, if it prints.
  Address printCounter = 0;
  int64_t maxDynamicBytes = 0;
  /// A launch of it has been seen to end.
  std::atomic<bool> hasRun = false;
};

class Kernels {
public:
  LoadedKernel &load(const abi::Kernel &kernel);

private:
  ModuleHandle load(const abi::Image &image);
  void raiseLimits(int64_t flags);

  std::mutex mutex;
  std::unordered_map<const abi::Image *, ModuleHandle> modules;
  std::unordered_map<const abi::Kernel *, LoadedKernel> kernels;
  /// The abi::KernelFlags that limits have been raised for.
  int64_t provided = 0;
};

} // namespace heddle::runtime::cuda

#endif // HEDDLE_RUNTIME_CUDA_KERNELS_H
