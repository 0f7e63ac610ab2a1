// Turns a module of NVVM kernels into LLVM IR or PTX.

#ifndef HEDDLE_TARGETS_NVIDIA_CODEGEN_H
#define HEDDLE_TARGETS_NVIDIA_CODEGEN_H

#include "heddle/Targets/NVIDIA/Architecture.h"

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// Links libdevice if the module calls it, optimises, and returns the text.
/// Reports its own errors.
mlir::FailureOr<std::string> generatePtx(mlir::ModuleOp module,
                                         const Architecture &arch,
                                         llvm::CodeGenOptLevel level,
                                         bool stopsAtLLVM = false);

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_CODEGEN_H
