// The passes that take kernels to AMD's code objects, in the order in which they run.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name, string op> : Pass<name, op> {
  let dependentDialects = ["::heddle::HeddleDialect", "::mlir::ROCDL::ROCDLDialect"];
}
class ModulePass<string name> : HeddlePass<name, "::mlir::ModuleOp">;
class DevicePass<string name> : HeddlePass<name, "::mlir::gpu::GPUModuleOp">;

def Arch : Option<"arch", "arch", "std::string", "\"gfx942\"", "The architecture">;

def LowerAmdMatrices : DevicePass<"heddle-lower-amd-matrices"> {
  let summary = "Lower subgroup_mma ops to MFMA or WMMA, if all of them fit";
  let description = [{
    They do not where the lanes of a wave may be absent, or may name different
    matrices, as in a program that assumes 32 lanes.
  }];
  let options = [Arch];
}

def LowerWaveOps : DevicePass<"heddle-lower-wave-ops"> {
  let summary = "Lower exchanges, ballots and barriers to ROCDL";
}

def LowerAmdAtomics : ModulePass<"heddle-lower-amd-atomics"> {
  let summary = "Lower the atomics and polling loops of kernels";
}

def LowerAmdMessages : DevicePass<"heddle-lower-amd-messages"> {
  let summary = "Lower gpu.printf to ROCm's calls, and failed assertions to traps";
}

def LowerAmdMemory : ModulePass<"heddle-lower-amd-memory"> {
  let summary = "Put workgroup buffers in the local data share";
  let options = [Arch];
}

def EmitRocdlModule : ModulePass<"heddle-emit-rocdl-module"> {
  let summary = "Turn the gpu.module into a builtin.module of ROCDL kernels";
  let description = [{
    Sizes come from the implicit arguments, not from ROCm's device libraries.
  }];
  let options = [
    Option<"convention", "convention", "::heddle::Convention",
           "::heddle::Convention::Descriptors", "How memrefs are passed",
           "::heddle::getConventionNames()">,
    Option<"dropHost", "drop-host", "bool", "false", "Keep nothing else">
  ];
}

def CallOcml : ModulePass<"heddle-call-ocml"> {
  let summary = "Call ROCm's library for the math that LLVM cannot expand";
}

def EmbedHsaco : ModulePass<"heddle-embed-hsaco"> {
  let summary = "Replace the ROCDL module with its code object, for the host to launch";
  let options = [
    Arch,
    Option<"optLevel", "opt-level", "unsigned", "3", "LLVM's optimisation level">
  ];
}

def EmulateRocdl : ModulePass<"heddle-emulate-rocdl"> {
  let summary = "Make the ROCDL module a gpu.module for the reference engine";
  let description = [{
    Knows only what the ops mean, and nothing of the passes that made them.
  }];
}
