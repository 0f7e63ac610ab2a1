// Turns a module of NVVM kernels into LLVM IR or PTX.

#ifndef HEDDLE_TARGETS_NVIDIA_CODEGEN_H
#define HEDDLE_TARGETS_NVIDIA_CODEGEN_H

#include "heddle/Targets/NVIDIA/Architecture.h"

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

enum class DeviceCode : uint8_t { LLVM, PTX };

/// Links libdevice if the module calls it, optimises, and returns the text.
/// Reports its own errors.
mlir::FailureOr<std::string> generateDeviceCode(mlir::ModuleOp module,
                                                const Architecture &arch,
                                                llvm::CodeGenOptLevel level,
                                                DeviceCode form);

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_CODEGEN_H
