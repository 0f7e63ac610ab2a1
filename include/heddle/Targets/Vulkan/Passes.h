// The passes that take kernels to SPIR-V.

#ifndef HEDDLE_TARGETS_VULKAN_PASSES_H
#define HEDDLE_TARGETS_VULKAN_PASSES_H

#include "heddle/Targets/GPU/Lowering.h"
#include "heddle/Targets/Vulkan/Traits.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/Vulkan/Passes.h.inc"

/// On a kernel: the most dynamic shared memory that it is launched with.
inline constexpr llvm::StringLiteral kDynamicBytesAttr = "heddle.dynamic_bytes";
/// On a kernel: its abi::Image::messages.
inline constexpr llvm::StringLiteral kMessagesAttr = "heddle.messages";
/// LLVM's names for the scopes of atomics and fences.
inline constexpr llvm::StringLiteral kWorkgroupScope = "workgroup",
                                     kQueueScope = "queue";
/// Of each buffer in workgroup memory, which is what a matrix may need.
inline constexpr int64_t kVulkanAlignment = 16;

/// The binary of the spirv.module that heddle-emit-spirv has left in `host`.
mlir::FailureOr<std::string> serializeSpirv(mlir::ModuleOp host);

/// The traits that a lowered program needs of a device, beyond those it was
/// compiled for. "+F" stands for the lack of "no-F".
llvm::StringRef getVulkanNeeds(mlir::Operation *host);
/// Adds to those of a kernel or a program.
void addVulkanNeeds(mlir::Operation *op, const llvm::Twine &traits);

} // namespace heddle

#endif // HEDDLE_TARGETS_VULKAN_PASSES_H
