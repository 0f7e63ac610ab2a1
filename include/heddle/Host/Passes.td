// Passes that lower the host program.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::heddle::HeddleDialect"];
}

def LowerHostOps : HeddlePass<"heddle-lower-host-ops"> {
  let summary = "Turn launches, memory ops and tokens into runtime calls";
  let description = [{
    Declares a descriptor for each launched kernel, which the target defines.
    Must precede any canonicalization of host code, since upstream drops waits
    that a program using tokens as streams depends on.
  }];
  let options = [
    Option<"forGpu", "for-gpu", "bool", "false",
           "Pass scalar parameters, and tell the runtime what kernels reach">,
    Option<"convention", "convention", "::heddle::Convention",
           "::heddle::Convention::Descriptors", "With for-gpu: how memrefs are passed",
           "::heddle::getConventionNames()">
  ];
}

def LowerMpi : HeddlePass<"heddle-lower-mpi"> {
  let summary = "Turn the ops of the mpi dialect into runtime calls";
  let description = [{
    Upstream's lowering is tied to one MPI library when it compiles, takes only
    dense host memory, and lacks the ops that do not block.
  }];
}

def WatchHost : HeddlePass<"heddle-watch-host"> {
  let summary = "Tell a GPU's runtime what the host does on its own";
  let description = [{
    It learns of each host buffer, which it may then keep registered. It gets to
    finish launches before the host calls a library, prints or meets another
    thread. Public functions first select the device.
  }];
  let options = [Option<"api", "api", "int", "0", "The device, as an abi::Api">];
}

def SetConventions : HeddlePass<"heddle-set-conventions"> {
  let summary = "Choose how C code and the program call each other";
  let options = [
    Option<"barePointers", "bare-pointers", "bool", "false",
           "Public and external functions take static memrefs as pointers">,
    Option<"cWrappers", "c-wrappers", "bool", "false",
           "Give each public function an _mlir_ciface_ form">
  ];
}

def GuardFaults : HeddlePass<"heddle-guard-faults"> {
  let summary = "Report an integer division by zero or a failed allocation, at its line";
  let description = [{
    Not every CPU traps on such a division, and LLVM folds it to poison where it sees the
    zero. Runs after the engines, so that the test holds none of their passes up.
  }];
}

def PrepareForLLVM : HeddlePass<"heddle-prepare-for-llvm"> {
  let summary = "Remove what upstream's conversions to LLVM do not know";
  let description = [{
    Puts every memref in the default memory space, and lowers `heddle.serial`,
    `heddle.base_pointer`, `memref.alloca_scope` and allocations with a layout.
    Renames the program's symbols, which may have the C library's names.
  }];
}

def FinalizeLLVM : HeddlePass<"heddle-finalize-llvm"> {
  let summary = "Lower Heddle's last ops, and refuse what is not yet LLVM";
  let description = [{
    Runs after upstream's conversions to the LLVM dialect. Lets NVVM and ROCDL
    ops pass.
  }];
}
