// What Heddle needs of cuda.h, beyond what HIP shares.

#ifndef HEDDLE_RUNTIME_CUDA_DECLARATIONS_H
#define HEDDLE_RUNTIME_CUDA_DECLARATIONS_H

#include "Vendor/Driver.h"

namespace heddle::runtime::vendor::cuda {

enum Attribute : uint8_t {
  Multiprocessors = 16,
  ThreadsPerMultiprocessor = 39,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  UsesHostPointers = 91,
  MaxSharedBytes = 97,
  HasMemoryPools = 115,
};
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };

inline constexpr int kMaxDynamicSharedBytes = 8;
inline constexpr int kUnifiedMemory = 4;
inline constexpr int kClusterDimension = 4;

/// CUDA_MEMCPY2D.
struct Copy2D {
  struct Side {
    size_t x = 0, y = 0;
    int memoryType = kUnifiedMemory;
    void *host = nullptr;
    Address device = 0;
    void *array = nullptr;
    size_t pitch = 0;
  };

  Side from, to;
  size_t widthBytes, height;
};

/// CUlaunchAttribute, for the size of a cluster.
struct LaunchAttribute {
  int id = kClusterDimension;
  alignas(8) unsigned value[16] = {};
};

/// CUlaunchConfig.
struct LaunchConfig {
  unsigned grid[3], block[3], sharedBytes;
  StreamHandle stream;
  LaunchAttribute *attributes;
  unsigned numAttributes;
};

} // namespace heddle::runtime::vendor::cuda

#endif // HEDDLE_RUNTIME_CUDA_DECLARATIONS_H
