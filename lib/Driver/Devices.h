// Finds what programs can run on.

#ifndef HEDDLE_DRIVER_DEVICES_H
#define HEDDLE_DRIVER_DEVICES_H

#include "heddle/Driver/Driver.h"

#include "llvm/Support/Error.h"

namespace heddle {

struct CudaGpu {
  /// The first one, if Heddle can generate code for it.
  static llvm::Expected<CudaGpu> find();

  std::string name;
  std::string arch;
};

/// Fails for a target that this version lacks.
llvm::Error verifyTarget(Target target);

} // namespace heddle

#endif // HEDDLE_DRIVER_DEVICES_H
