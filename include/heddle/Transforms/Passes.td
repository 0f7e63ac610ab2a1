// Passes that targets share.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name, string op> : Pass<name, op> {
  let dependentDialects = ["::heddle::HeddleDialect"];
}
class DevicePass<string name> : HeddlePass<name, "::mlir::gpu::GPUModuleOp">;
class KernelPass<string name> : HeddlePass<name, "::mlir::gpu::GPUFuncOp">;

def SubgroupSize : Option<"subgroupSize", "subgroup-size", "int64_t", "32",
                          "A power of two, up to 64">;

def CheckSizes : HeddlePass<"heddle-check-sizes", "::mlir::ModuleOp"> {
  let summary = "Refuse values and globals that are past the limits";
  let description = [{
    Time in LLVM grows with the square of a vector's or an integer's width.
  }];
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
           "Repeat a subview in the kernel, which then knows both memrefs">,
    Option<"exportKernels", "export-kernels", "bool", "false",
           "Keep unlaunched kernels, and repeat constants in the others">
  ];
}

def StructureKernels : DevicePass<"heddle-structure-kernels"> {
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
           "Past this many block sizes, one version serves them all">,
    Option<"exportKernels", "export-kernels", "bool", "false",
           "Others will launch the kernels too, so fold only block sizes">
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

def LowerSubgroupOps : DevicePass<"heddle-lower-subgroup-ops"> {
  let summary = "Express shuffles as exchanges, and derived ids as arithmetic";
  let description = [{
    Refuses a shuffle that is wider than a subgroup of fewer than 32 lanes.
  }];
  let options = [SubgroupSize];
}

def PlaceMemory : DevicePass<"heddle-place-memory"> {
  let summary = "Lay out workgroup memory, and hoist private memory";
  let description = [{
    Attributions, globals and allocations in workgroup memory each get an offset.
    Static private buffers become allocas at the start of their function.
    Enforces the limits on both.
  }];
}

def LowerMatrices : DevicePass<"heddle-lower-matrices"> {
  let summary = "Spread each subgroup_mma matrix over the subgroup's threads";
  let description = [{
    With `n` lanes, element `i` of lane `l` is element `n * i + l` of the matrix, in
    row-major order. A product passes its operands through workgroup memory. Each
    half of 64 lanes works alone, so that a program which assumes 32 is right too.
  }];
  let options = [SubgroupSize];
}

def LowerCollectives : DevicePass<"heddle-lower-collectives"> {
  let summary = "Express reductions as shuffles, workgroup memory and barriers";
  let description = [{
    The result is still in the `gpu` dialect. It has no `gpu.all_reduce`, and a
    `gpu.subgroup_reduce` only if that is native, or is marked `heddle.ballot` and
    gives the mask of the lanes that reach it. Barriers leave the control flow
    that varies by thread, unless both sides of a branch have one. Assumes
    structured kernels.
  }];
  let options = [
    SubgroupSize,
    Option<"nativeIntegers", "native-integers", "bool", "false",
           "One instruction reduces i32 over a subgroup, except by mul">,
    Option<"nativeExtrema", "native-extrema", "bool", "false",
           "One instruction finds a subgroup's least or greatest f32">,
    Option<"strictBarriers", "strict-barriers", "bool", "false",
           "Refuse a branch that may part threads, with a barrier on each side">
  ];
}

def NarrowIndices : HeddlePass<"heddle-narrow-indices", "::mlir::ModuleOp"> {
  let summary = "Compute the indices of kernels in 32 bits";
  let description = [{
    Narrows the ops whose ranges prove that no result changes. Where bounds on a
    launch's arguments would prove more, the kernel gets a second version, which
    the launch picks if they hold. Such a version is marked `heddle.narrow`.
  }];
  let options = [
    Option<"force", "force", "bool", "false",
           "Narrow every op, and refuse a launch that cannot fit">,
    Option<"linearize", "linearize", "bool", "true",
           "Also compute the offset of each access in 32 bits">
  ];
}

def PassHostGlobals : HeddlePass<"heddle-pass-host-globals", "::mlir::ModuleOp"> {
  let summary = "Pass the host's variables to the kernels that use them";
  let description = [{
    For a device with its own memory, on which a copy would be another variable.
    Constants stay copied.
  }];
}

def MergeKernels : HeddlePass<"heddle-merge-kernels", "::mlir::ModuleOp"> {
  let summary = "Move all device code into one gpu.module";
  let description = [{
    Kernels get distinct names that are C identifiers. Each keeps its own, if
    that is one and is free.
  }];
}

def Simplify : KernelPass<"heddle-simplify"> {
  let summary = "Canonicalize, and remove common subexpressions";
  let description = [{
    Leaves out upstream's patterns for `arith.index_cast`, which lose truncations.
  }];
}

def ScalarizeVectors : KernelPass<"heddle-scalarize-vectors"> {
  let summary = "Split each thread's vectors into scalars";
}

def FlattenMemRefs : KernelPass<"heddle-flatten-memrefs"> {
  let summary = "Split memrefs into a pointer, an offset, sizes and strides";
  let description = [{
    Assumes that `expand-strided-metadata` has run. Afterwards a thread holds
    only scalars; a kernel for which that fails is refused.
  }];
  let options = [
    Option<"keepsOthers", "keep-others", "bool", "false",
           "Leave what is neither a scalar nor a memref for a later pass">
  ];
}
