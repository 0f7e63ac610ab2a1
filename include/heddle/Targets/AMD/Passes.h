// The passes that take kernels to AMD's code objects, or emulate them.

#ifndef HEDDLE_TARGETS_AMD_PASSES_H
#define HEDDLE_TARGETS_AMD_PASSES_H

#include "heddle/Targets/AMD/Architecture.h"
#include "heddle/Targets/GPU/Lowering.h"

#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/AMD/Passes.h.inc"

/// Links ROCm's device libraries if the module calls them, optimises, and
/// returns the code object. Reports its own errors.
mlir::FailureOr<std::string> generateHsaco(mlir::ModuleOp module,
                                           const AmdArchitecture &arch,
                                           llvm::CodeGenOptLevel level,
                                           bool stopsAtLLVM = false);

} // namespace heddle

#endif // HEDDLE_TARGETS_AMD_PASSES_H
