// Passes that all GPU targets use.

include "mlir/Pass/PassBase.td"

def CheckGpuLimits : Pass<"heddle-check-gpu-limits", "::mlir::ModuleOp"> {
  let summary = "Refuse what the CPU can run and a GPU cannot";
  let options = [
    Option<"isNvidia", "nvidia", "bool", "false", "Allow NVVM ops, clusters and a heap">,
    Option<"cautious", "cautious", "bool", "false",
           "Also refuse what may go less well than on the CPU">
  ];
}

def RefuseLaneOps : Pass<"heddle-refuse-lane-ops", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Refuse the ops whose results depend on the size of a subgroup";
}
