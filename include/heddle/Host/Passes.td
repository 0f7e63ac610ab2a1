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
}

def GuardDivisions : HeddlePass<"heddle-guard-divisions"> {
  let summary = "Report an integer division by zero, at its line";
  let description = [{
    Not every CPU traps on one, and LLVM folds it to poison where it sees the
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
    Runs after upstream's conversions to the LLVM dialect.
  }];
}
