// The passes that take kernels to PTX, or emulate it.

#ifndef HEDDLE_TARGETS_NVIDIA_PASSES_H
#define HEDDLE_TARGETS_NVIDIA_PASSES_H

#include "heddle/Targets/GPU/Lowering.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/NVIDIA/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_PASSES_H
