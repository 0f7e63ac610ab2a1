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

def PrepareForLLVM : HeddlePass<"heddle-prepare-for-llvm"> {
  let summary = "Remove what upstream's conversions to LLVM do not know";
  let description = [{
    Puts every memref in the default memory space, and lowers `heddle.serial`
    and `heddle.base_pointer`.
  }];
}

def FinalizeLLVM : HeddlePass<"heddle-finalize-llvm"> {
  let summary = "Lower Heddle's last ops, and refuse what is not yet LLVM";
  let description = [{
    Runs after upstream's conversions to the LLVM dialect.
  }];
}
