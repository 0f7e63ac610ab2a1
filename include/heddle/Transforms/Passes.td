// Passes that every target runs.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name, string op> : Pass<name, op> {
  let dependentDialects = ["::heddle::HeddleDialect"];
}

def CheckSupport : HeddlePass<"heddle-check-support", "::mlir::ModuleOp"> {
  let summary = "Refuse the first op that Heddle cannot run";
  let description = [{
    Names the op and its line before any lowering has changed it. Assumes that
    unused functions are gone.
  }];
}

def OutlineKernels : HeddlePass<"heddle-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn each gpu.launch into a gpu.launch_func";
  let description = [{
    Runs upstream's outlining, which copies each global that a kernel uses, and
    marks the copies as being the host's memory. Drops unlaunched kernels.
  }];
  let options = [
    Option<"sinkViews", "sink-views", "bool", "false",
           "Repeat a subview in the kernel, which then knows both memrefs">
  ];
}

def StructureKernels
    : HeddlePass<"heddle-structure-kernels", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Reduce device code to scf.if, scf.for and scf.while";
  let description = [{
    Lifts `cf` to `scf`, makes parallel loops sequential, and inlines every call
    that is not recursive. Early returns become conditions. Assumes that
    `affine` is lowered.
  }];
}

def SpecializeKernels
    : HeddlePass<"heddle-specialize-kernels", "::mlir::ModuleOp"> {
  let summary = "Fold what the launches know into the kernels";
  let description = [{
    Makes one version of a kernel for each block size that it is launched with,
    and records the size in `heddle.block_size`. Grid sizes and arguments on
    which all of a version's launches agree become constants.
  }];
  let options = [
    Option<"maxVersions", "max-versions", "unsigned", "4",
           "Past this many block sizes, one version serves them all">
  ];
}

def ExpandCompoundOps : HeddlePass<"heddle-expand-compound-ops", ""> {
  let summary = "Rewrite compound ops as the simple ones that targets know";
  let description = [{
    Expands `index` ops, rounding divisions and truncations, vector contractions,
    scans and masks, softmax, DMA, `amdgpu` buffer accesses and, in device code,
    `memref.copy` and `vector.print`. A vector op that upstream cannot lower
    becomes scalar code.
  }];
  let options = [
    Option<"keepCopies", "keep-copies", "bool", "false", "Leave memref.copy">
  ];
}

def StructureHost : HeddlePass<"heddle-structure-host", "::mlir::ModuleOp"> {
  let summary = "Give host code the control flow that upstream can lower";
  let description = [{
    Makes parallel loops sequential and switches conditions, as in kernels. A
    loop that waits in an async task becomes an `scf.while`. Each task first
    asks the runtime to report the faults of its thread.
  }];
}
