// The passes that take kernels to SPIR-V, in the order in which they run.

include "mlir/Pass/PassBase.td"

def Traits : Option<"traits", "traits", "std::string", "", "What the device can do">;

class HeddlePass<string name, string op> : Pass<name, op> {
  let dependentDialects = ["::heddle::HeddleDialect", "::mlir::spirv::SPIRVDialect"];
  let options = [Traits];
}
class ModulePass<string name> : HeddlePass<name, "::mlir::ModuleOp">;
class DevicePass<string name> : HeddlePass<name, "::mlir::gpu::GPUModuleOp">;

def PrepareVulkanMatrices : DevicePass<"heddle-prepare-vulkan-matrices"> {
  let summary = "Refuse the matrices that the device lacks, and give accesses addresses";
}

def PrepareForVulkan : ModulePass<"heddle-prepare-for-vulkan"> {
  let summary = "Refuse what Vulkan cannot run, and note what launches ask for";
  let description = [{
    SPIR-V has no variable that outlasts a launch, so those of kernels become the
    host's. So do large constants.
  }];
}

def LowerVulkanAtomics : ModulePass<"heddle-lower-vulkan-atomics"> {
  let summary = "Lower the atomics of kernels";
}

def FlattenForVulkan : DevicePass<"heddle-flatten-for-vulkan"> {
  let summary = "Leave only scalars, pointers and matrices in kernels";
}

def LowerVulkanAbi : DevicePass<"heddle-lower-vulkan-abi"> {
  let summary = "Take arguments and ids from push constants, and log messages";
  let description = [{
    Afterwards `gpu.block_id` counts within one dispatch, and
    `heddle.thread_index` is the only id of a thread.
  }];
}

def ExpandForVulkan : DevicePass<"heddle-expand-for-vulkan"> {
  let summary = "Expand the math and the types that SPIR-V or upstream lacks";
}

def EmitSpirv : ModulePass<"heddle-emit-spirv"> {
  let summary = "Replace the gpu.module with SPIR-V";
  let description = [{
    Each launched kernel becomes an image of its own, since a driver reads all of
    a module for each pipeline.
  }];
  let options = [
    Traits,
    Option<"dropHost", "drop-host", "bool", "false",
           "Leave one spirv.module with all kernels, and nothing else">
  ];
}
