// The passes that reshape loops, and turn them into launches.

include "mlir/Pass/PassBase.td"

class HeddlePass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::heddle::HeddleDialect", "::mlir::affine::AffineDialect"];
}

def Bufferize : HeddlePass<"heddle-bufferize"> {
  let summary = "Turn tensors into memrefs, if there are any";
}

def NormalizeLoops : HeddlePass<"heddle-normalize-loops"> {
  let summary = "Make each loop an scf.for that counts from 0 in steps of 1";
}

def TileLoops : HeddlePass<"heddle-tile-loops"> {
  let summary = "Tile the outer loops of each nest";
  let description = [{
    A nest whose dependences forbid it stays as it is, with a warning that names
    one. If buffers may overlap, a test at run time picks the tiled nest or the
    original.
  }];
  let options = [
    ListOption<"sizes", "sizes", "std::string",
               "Rounds of each loop: a number, or argN for an argument of the function">
  ];
}

def Offload : HeddlePass<"heddle-offload"> {
  let summary = "Turn the host's loop nests into launches";
  let dependentDialects = ["::heddle::HeddleDialect", "::mlir::affine::AffineDialect",
                           "::mlir::NVVM::NVVMDialect"];
  let options = [
    Option<"capability", "sm", "int", "0", "An NVIDIA GPU's number, such as 90; else 0">,
    Option<"vectorBits", "vector-bits", "int64_t", "256", "The width of the CPU's registers; 0 for any GPU">,
    ListOption<"tile", "tile", "int64_t", "The points of a block, outermost loop first">,
    Option<"registers", "register", "bool", "false", "Register the memory that each launch uses">
  ];
}

def MirrorBuffers : HeddlePass<"heddle-mirror-buffers"> {
  let summary = "Give offloaded launches copies of their buffers on the device";
  let description = [{
    The runtime copies a buffer only when the side that needs it is out of date.
    This pass tells it what each side is about to use.
  }];
}
