// What Heddle needs of hip_runtime_api.h, beyond what CUDA shares.

#ifndef HEDDLE_RUNTIME_HIP_DECLARATIONS_H
#define HEDDLE_RUNTIME_HIP_DECLARATIONS_H

#include "Vendor/Driver.h"

namespace heddle::runtime::vendor::hip {

enum Attribute : uint8_t {
  ThreadsPerMultiprocessor = 57,
  Multiprocessors = 63,
  MaxSharedBytes = 74,
  HasMemoryPools = 88
};

inline constexpr uintptr_t kParametersEnd = 3;
/// The direction of a copy follows from its addresses.
inline constexpr int kAnyDirection = 4;

/// hipDeviceProp_t before ROCm 6, which later versions keep under this name.
struct alignas(8) PropertiesR0000 {
  char before[396];
  /// Such as "gfx942:sramecc+:xnack-".
  char arch[256];
  char after[140];
};

} // namespace heddle::runtime::vendor::hip

#endif // HEDDLE_RUNTIME_HIP_DECLARATIONS_H
