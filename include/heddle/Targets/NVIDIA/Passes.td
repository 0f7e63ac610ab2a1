// The passes that take kernels to PTX, in the order in which they run.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name, string op> : Pass<name, op> {
  let dependentDialects = ["::heddle::HeddleDialect", "::mlir::NVVM::NVVMDialect"];
}
class ModulePass<string name> : HeddlePass<name, "::mlir::ModuleOp">;
class DevicePass<string name> : HeddlePass<name, "::mlir::gpu::GPUModuleOp">;

def Arch : Option<"arch", "arch", "std::string", "\"sm_75\"", "The architecture">;

def Cautious : Option<"cautious", "cautious", "bool", "false",
                      "Also refuse what may go less well than on the CPU">;

def LowerNvgpu : ModulePass<"heddle-lower-nvgpu"> {
  let summary = "Lower a program's own nvgpu ops to NVVM, for any target";
  let description = [{
    NVVM's ids and its plain barrier become ops of the `gpu` dialect.
  }];
}

def LowerNvidiaMatrices : DevicePass<"heddle-lower-nvidia-matrices"> {
  let summary = "Lower subgroup_mma ops to mma.sync and ldmatrix";
  let options = [Arch, Cautious];
}

def CheckNvidiaLimits : ModulePass<"heddle-check-nvidia-limits"> {
  let summary = "Refuse the launches and NVVM ops that the architecture cannot run";
  let options = [Arch];
}

def LowerWarpOps : DevicePass<"heddle-lower-warp-ops"> {
  let summary = "Lower exchanges, native reductions and barriers to NVVM";
  let description = [{
    A warp instruction must name exactly the lanes that run it. So each branch or
    loop that varies within a warp, and holds one, takes a ballot.
  }];
}

def LowerNvidiaAtomics : ModulePass<"heddle-lower-nvidia-atomics"> {
  let summary = "Lower the atomics and polling loops of kernels";
}

def LowerNvidiaMemory : ModulePass<"heddle-lower-nvidia-memory"> {
  let summary = "Put workgroup buffers in shared memory";
  let options = [Arch];
}

def LowerNvidiaMessages : DevicePass<"heddle-lower-nvidia-messages"> {
  let summary = "Lower gpu.printf, cf.assert and division by zero to system calls";
  let options = [
    Option<"limitOutput", "limit-output", "bool", "false",
           "Fail a kernel that prints more than the runtime has room for">
  ];
}

def EmitNvvmModule : ModulePass<"heddle-emit-nvvm-module"> {
  let summary = "Turn the gpu.module into a builtin.module of NVVM kernels";
  let description = [{
    Gives kernels their parameters and launch bounds, and lowers ids. Assumes
    merged kernels.
  }];
  let options = [
    Arch,
    Option<"convention", "convention", "::heddle::Convention",
           "::heddle::Convention::Descriptors", "How memrefs are passed",
           "::heddle::getConventionNames()">,
    Option<"dropHost", "drop-host", "bool", "false", "Keep nothing else">
  ];
}

def CallLibdevice : ModulePass<"heddle-call-libdevice"> {
  let summary = "Call libdevice for the math that has no exact instruction";
}

def EmbedPtx : ModulePass<"heddle-embed-ptx"> {
  let summary = "Replace the NVVM module with its PTX, for the host to launch";
  let options = [
    Arch,
    Option<"optLevel", "opt-level", "unsigned", "3", "LLVM's optimisation level">
  ];
}

def EmulateNvvm : ModulePass<"heddle-emulate-nvvm"> {
  let summary = "Make the NVVM module a gpu.module for the reference engine";
  let description = [{
    Knows only what the ops mean, and nothing of the passes that made them.
  }];
}

def EmulateInstructions : DevicePass<"heddle-emulate-instructions"> {
  let summary = "Replace a program's own NVVM ops, for the reference engine";
  let description = [{
    What they do to memory becomes plain accesses, which the checker can see.
  }];
  let options = [
    Option<"check", "check", "bool", "false",
           "Also add the atomics that show the checker what orders threads">
  ];
}
