// Replaces NVVM ops and system calls with what the PTX ISA says that they do.

#ifndef HEDDLE_TARGETS_NVIDIA_EMULATION_INSTRUCTIONS_H
#define HEDDLE_TARGETS_NVIDIA_EMULATION_INSTRUCTIONS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Refuses an NVVM op or intrinsic that it does not know.
mlir::LogicalResult emulateInstructions(mlir::gpu::GPUModuleOp device);

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_EMULATION_INSTRUCTIONS_H
