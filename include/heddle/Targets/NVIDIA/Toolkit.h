// Finds and runs the parts of NVIDIA's toolkit, which Heddle never bundles.

#ifndef HEDDLE_TARGETS_NVIDIA_TOOLKIT_H
#define HEDDLE_TARGETS_NVIDIA_TOOLKIT_H

#include "heddle/Targets/NVIDIA/Architecture.h"

namespace heddle {

/// The path of libdevice's bitcode.
llvm::Expected<std::string> findLibdevice();

/// Runs ptxas, and returns the cubin.
llvm::Expected<std::string> assemblePtx(llvm::StringRef ptx,
                                        const Architecture &arch);

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_TOOLKIT_H
