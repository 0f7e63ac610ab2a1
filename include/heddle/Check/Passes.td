// The passes that make a program send events to the checker.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::heddle::HeddleDialect"];
}

def KeepReads : HeddlePass<"heddle-keep-reads"> {
  let summary = "Keep loads and shuffles whose results are not used";
  let description = [{ They can be faults all the same. }];
}

def InstrumentIndices : HeddlePass<"heddle-instrument-indices"> {
  let summary = "Report each index that does not fit 32 bits";
  let description = [{
    The program goes on with the 64-bit value. Must precede any folding.
  }];
}

def InstrumentMatrices : HeddlePass<"heddle-instrument-matrices"> {
  let summary = "Check the corners of matrices against their memrefs";
  let description = [{
    Their elements are checked later, as those of plain loads and stores.
  }];
}

def Instrument : HeddlePass<"heddle-instrument"> {
  let summary = "Send an event for each access, buffer, collective and task";
  let description = [{
    Assumes that matrices, shuffles and `async.execute` are lowered, that polling
    loops are marked, and that memory is not yet placed. Comes last of these
    passes, since it emits their table of sites.
  }];
}
