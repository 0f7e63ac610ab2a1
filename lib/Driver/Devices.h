// Finds what programs can run on.

#ifndef HEDDLE_DRIVER_DEVICES_H
#define HEDDLE_DRIVER_DEVICES_H

#include "heddle/Driver/Driver.h"
#include "heddle/Driver/Machine.h"

#include <array>

namespace heddle {

/// In the order in which `--target auto` tries them.
inline constexpr std::array kGpuBackends = {Backend::Cuda, Backend::Hip,
                                            Backend::Vulkan};

struct Gpu {
  /// The one that a run would use, if Heddle can generate code for it.
  static llvm::Expected<Gpu> find(Backend backend);
  /// The same, unless it is a driver that runs on the CPU.
  static std::optional<Gpu> findHardware(Backend backend);

  /// Compiles and runs a tiny kernel whose answer is known.
  llvm::Error prove(const Machine &machine) const;

  Backend backend;
  std::string name, arch;
  bool isSoftware;

private:
  llvm::Error runProbe(const Machine &machine) const;
};

/// Such as "CUDA".
llvm::StringRef getApiName(Backend backend);

} // namespace heddle

#endif // HEDDLE_DRIVER_DEVICES_H
