// Turns a device module into code, and puts code where the runtime finds it.

#ifndef HEDDLE_TARGETS_GPU_CODEGEN_H
#define HEDDLE_TARGETS_GPU_CODEGEN_H

#include "heddle/Targets/GPU/Lowering.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace heddle {

/// Optimises the device module, after `link` has added what it calls. Without
/// a `form`, the result is LLVM IR. Reports its own errors.
mlir::FailureOr<std::string>
generateDeviceCode(mlir::ModuleOp source, llvm::TargetMachine &machine,
                   llvm::function_ref<mlir::LogicalResult(llvm::Module &)> link,
                   std::optional<llvm::CodeGenFileType> form);

/// The first op in `source` that calls a function whose name has `prefix`.
mlir::Operation *findLibraryCall(mlir::ModuleOp source, llvm::StringRef prefix);

/// Adds what `module` needs of the bitcode in `path`.
llvm::Error linkBitcode(llvm::Module &module, const std::string &path);

/// The descriptor that host lowering declared, or null if nothing launches
/// `kernel`.
mlir::LLVM::GlobalOp findDescriptor(const mlir::SymbolTable &host,
                                    mlir::Operation *kernel);

/// Defines an abi::Image, and the descriptors of its kernels.
void defineImage(const mlir::SymbolTable &host,
                 llvm::ArrayRef<mlir::Operation *> kernels,
                 llvm::StringRef code, llvm::StringRef messages = {});

/// Replaces the device module with its code, for the host to launch.
mlir::LogicalResult embedDeviceModule(
    mlir::ModuleOp host,
    llvm::function_ref<mlir::FailureOr<std::string>(mlir::ModuleOp)> generate);

} // namespace heddle

#endif // HEDDLE_TARGETS_GPU_CODEGEN_H
