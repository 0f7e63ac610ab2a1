// The passes of the two CPU engines, in the order in which they run.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name, string op> : Pass<name, op> {
  let dependentDialects = ["::heddle::HeddleDialect"];
}
class ModulePass<string name> : HeddlePass<name, "::mlir::ModuleOp">;
class DevicePass<string name> : HeddlePass<name, "::mlir::gpu::GPUModuleOp">;
class KernelPass<string name> : HeddlePass<name, "::mlir::gpu::GPUFuncOp">;

def SubgroupSize : Option<"subgroupSize", "subgroup-size", "int64_t", "32",
                          "The lanes of a subgroup on the reference engine">;
def VectorBits : Option<"vectorBits", "vector-bits", "int64_t", "512",
                        "The width of the machine's vector registers">;

//===----------------------------------------------------------------------===//
// Both engines
//===----------------------------------------------------------------------===//

def MarkPolling : DevicePass<"heddle-mark-polling"> {
  let summary = "Let other threads run in each round of a polling loop";
  let description = [{ Assumes that atomics are not yet lowered. }];
}

def LowerAtomics : ModulePass<"heddle-lower-atomics"> {
  let summary = "Lower memref atomics, without locks in workgroup memory";
}

def LowerMessages : ModulePass<"heddle-lower-messages"> {
  let summary = "Lower gpu.printf and cf.assert to calls";
  let description = [{
    Refuses a format that its arguments cannot satisfy.
  }];
}

def SelectEngine : DevicePass<"heddle-select-engine"> {
  let summary = "Put each kernel on the vector engine, if that can take it";
  let description = [{
    Runs the vector engine's passes on a copy of the kernel, and keeps the copy
    if they succeed.
  }];
  let options = [
    Option<"required", "required", "bool", "false",
           "Fail on a kernel that the vector engine cannot take">,
    VectorBits
  ];
}

//===----------------------------------------------------------------------===//
// The vector engine
//===----------------------------------------------------------------------===//

def PinMath : KernelPass<"heddle-pin-math"> {
  let summary = "Keep inexact math functions from being folded";
  let description = [{
    Upstream folds them with the C library, whose last bit may differ from that
    of the code that runs. A result would then depend on the engine.
  }];
}

def ShapeLoops : KernelPass<"heddle-shape-loops"> {
  let summary = "Put loops in the form that keeps the most shapes known";
  let description = [{
    Counting `scf.while` loops become `scf.for`. A carried index that only ever
    has a step added becomes its start plus a distance.
  }];
}

def SeparateBuffers : KernelPass<"heddle-separate-buffers"> {
  let summary = "Add a version for arguments that do not overlap";
  let description = [{
    Only where that lets a loop keep an element in a register.
  }];
}

def FuseBlocks : KernelPass<"heddle-fuse-blocks"> {
  let summary = "Run neighbouring blocks as one, where no thread can tell";
  let description = [{
    Short or odd rows then fill whole vectors, tiles become long rows, and
    blocks of one thread become lanes. Afterwards `gpu.block_id x` is that of the
    first block, and `gpu.block_dim x` is the length of all their rows together.
  }];
}

def ShareLoops : KernelPass<"heddle-share-loops"> {
  let summary = "Give loops whose bounds differ by thread one counter";
  let description = [{
    A loop from `base + thread_id` to a uniform bound becomes the rounds that
    all threads take, with no test, and then the last few, with one. If there
    are many and they walk through global memory, a barrier ends each round,
    which later puts the loop over threads inside it. A loop whose bounds are a
    constant apart counts from zero.
  }];
}

def UnrollPatterns : KernelPass<"heddle-unroll-patterns"> {
  let summary = "Unroll the loops whose counters decide which lane goes where";
  let description = [{
    Trees, scans, butterflies and shuffles in a loop then have constant lane
    patterns, which become permutes.
  }];
}

def PlanRowWalks : KernelPass<"heddle-plan-row-walks"> {
  let summary = "Handle loops in which each thread walks along its own memory";
  let description = [{
    Such a loop is unrolled, so that a piece of each row is loaded at once and
    transposed. Where that cannot be, and the loop does little but load, it
    becomes a `heddle.serial`.
  }];
}

def HoistLoads : KernelPass<"heddle-hoist-loads"> {
  let summary = "Move scattered loads out of the loops that repeat them";
}

def PrefetchRows : KernelPass<"heddle-prefetch-rows"> {
  let summary = "Prefetch the rows of the tile that comes next";
}

def LowerAllReduce : KernelPass<"heddle-lower-all-reduce"> {
  let summary = "Accumulate lane by lane, and reduce once for the block";
}

def ConvergeBarriers : KernelPass<"heddle-converge-barriers"> {
  let summary = "Move barriers out of control flow that varies by thread";
  let description = [{
    All threads follow the branch or loop, and those that would not have skip
    the code between its barriers. So a thread that has returned counts as
    having arrived.
  }];
}

def PlacePrivateMemory : KernelPass<"heddle-place-private-memory"> {
  let summary = "Interleave the threads' private buffers in block memory";
}

def SplitAtBarriers : KernelPass<"heddle-split-at-barriers"> {
  let summary = "Wrap the code between barriers in heddle.threads";
  let description = [{
    Assumes that barriers are converged. A value that crosses a barrier is
    recomputed if that is cheap, else kept in block memory.
  }];
  let statistics = [
    Statistic<"numKept", "kept", "Values kept in memory across a barrier">
  ];
}

def PlanInterleaving : KernelPass<"heddle-plan-interleaving"> {
  let summary = "Choose where several groups of lanes run side by side";
  let description = [{
    That hides the latency of a loop's carried values, and brings together the
    rows of a transposition. Bounds checks around such code are made once for
    the block, and blocks that fail them run the plain version.
  }];
  let options = [VectorBits];
}

def MapThreads : KernelPass<"heddle-map-threads"> {
  let summary = "Turn heddle.threads into loops over heddle.lanes";
  let description = [{
    Chooses the vector width. A guard such as `thread_id < k` around a whole
    region shortens its loop.
  }];
}

def VectorizeLanes : KernelPass<"heddle-vectorize-lanes"> {
  let summary = "Turn heddle.lanes into vector code";
  let statistics = [
    Statistic<"numGathers", "gathers", "Gathers and scatters emitted">,
    Statistic<"numSerial", "serial", "Ops that run lane by lane">
  ];
}

def LowerDivisions : KernelPass<"heddle-lower-divisions"> {
  let summary = "Divide vectors of integers exactly, through f64";
}

def PrintShapes : KernelPass<"heddle-print-shapes"> {
  let summary = "Note the shape of each value in heddle.lanes, for tests";
}

//===----------------------------------------------------------------------===//
// The reference engine, and the end of both
//===----------------------------------------------------------------------===//

def LowerToFibers : DevicePass<"heddle-lower-to-fibers"> {
  let summary = "Turn collectives into calls to the reference engine";
  let description = [{
    Numbers the points where threads meet in program order, and adds one to the
    end of each loop in which threads could otherwise mix iterations.
  }];
  let options = [
    SubgroupSize,
    Option<"strictBarriers", "strict-barriers", "bool", "false",
           "Keep threads in different iterations from meeting at a barrier">
  ];
}

def LowerMath : ModulePass<"heddle-lower-math"> {
  let summary = "Expand math functions in kernels, or call a library";
  let description = [{
    Kernels get inline formulas where there are any, and SLEEF otherwise; the
    host gets the C library. Scalars in kernels go through the vector code too,
    so that both engines give the same bits. With `isa=portable`, it expands only the
    functions on doubles whose formulas call nothing.
  }];
  let options = [
    Option<"instructions", "isa", "std::string", "\"sse2\"",
           "SLEEF's name for the instructions: avx512f, avx2, sse2 or advsimd">
  ];
}

def EmitEntries : ModulePass<"heddle-emit-entries"> {
  let summary = "Make kernels host functions that the runtime can call";
  let description = [{
    Defines each kernel's descriptor, and dissolves the gpu.module ops.
  }];
  let options = [SubgroupSize];
}
