// The passes that take kernels to PTX, or emulate it.

#ifndef HEDDLE_TARGETS_NVIDIA_PASSES_H
#define HEDDLE_TARGETS_NVIDIA_PASSES_H

#include "heddle/Dialect/HeddleOps.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/NVIDIA/Passes.h.inc"

/// On a kernel in NVVM: its abi::KernelFlags.
inline constexpr llvm::StringLiteral kFlagsAttr = "heddle.flags";
/// On a kernel: the dynamic shared memory that its static buffers take.
inline constexpr llvm::StringLiteral kMovedBytesAttr = "heddle.moved_bytes";

/// The module that heddle-emit-nvvm-module has made in `host`.
mlir::ModuleOp getNvvmModule(mlir::ModuleOp host);

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_PASSES_H
