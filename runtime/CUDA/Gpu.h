// Finds the GPU, and proves that it works.

#ifndef HEDDLE_RUNTIME_CUDA_GPU_H
#define HEDDLE_RUNTIME_CUDA_GPU_H

#include "CUDA/Driver.h"

namespace heddle::runtime::cuda {

struct Gpu {
  /// The first one. To find it makes no context, which takes far longer.
  static const Gpu &get();

  /// 0 if the driver does not know it.
  int attribute(DeviceAttribute which) const;
  /// Makes its primary context the calling thread's.
  Result enter() const;

  /// If not empty, why there is none.
  std::string problem;
  int device = 0;
  std::string name;
};

} // namespace heddle::runtime::cuda

#endif // HEDDLE_RUNTIME_CUDA_GPU_H
