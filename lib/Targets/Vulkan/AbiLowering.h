// What the lowerings of a kernel's interface share.

#ifndef HEDDLE_TARGETS_VULKAN_ABILOWERING_H
#define HEDDLE_TARGETS_VULKAN_ABILOWERING_H

#include "heddle/Runtime/VulkanAbi.h"
#include "heddle/Targets/Vulkan/Passes.h"

namespace heddle {

/// Reads the `index`th of the integers at `offset` in the vulkan::Header.
mlir::Value readHeader(CodeBuilder &b, size_t offset, unsigned bits,
                       unsigned index = 0);

/// Makes gpu.printf, cf.assert and division by zero write to the vulkan::Log.
mlir::LogicalResult lowerVulkanMessages(mlir::gpu::GPUFuncOp kernel,
                                        int64_t subgroupSize);

} // namespace heddle

#endif // HEDDLE_TARGETS_VULKAN_ABILOWERING_H
