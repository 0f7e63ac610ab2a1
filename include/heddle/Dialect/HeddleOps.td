// The ops that Heddle's passes hand to each other.

include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Heddle_Dialect : Dialect {
  let name = "heddle";
  let cppNamespace = "::heddle";
  let summary = "Intermediate ops of Heddle's pipelines";
  let description = [{
    These ops are internal, and change freely. Loading the dialect loads the
    upstream dialects that Heddle's passes create.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect", "::mlir::func::FuncDialect",
    "::mlir::gpu::GPUDialect", "::mlir::index::IndexDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

class Heddle_Op<string mnemonic, list<Trait> traits = []>
    : Op<Heddle_Dialect, mnemonic, traits>;

def Pointer : LLVM_PointerInAddressSpace<0>;

//===----------------------------------------------------------------------===//
// Calls and memory
//===----------------------------------------------------------------------===//

def StringOp : Heddle_Op<"string", [Pure]> {
  let summary = "The address of a constant C string";
  let arguments = (ins StrAttr:$value);
  let results = (outs Pointer:$result);
  let assemblyFormat = "$value attr-dict";
}

def ExternCallOp : Heddle_Op<"call"> {
  let summary = "Calls a C function, which needs no declaration";
  let description = [{
    `fixed` makes the callee variadic after that many arguments. A `pure` callee
    depends on its arguments alone.
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyType>:$arguments,
                       OptionalAttr<I32Attr>:$fixed, UnitAttr:$pure);
  let results = (outs Optional<AnyType>:$result);
  let assemblyFormat = [{
    $callee `(` $arguments `)` attr-dict `:` functional-type(operands, results)
  }];
}

def OpaqueOp : Heddle_Op<"opaque",
    [Pure, SameOperandsAndResultType] # ElementwiseMappable.traits> {
  let summary = "A value that nothing folds, until math functions are lowered";
  let arguments = (ins AnyType:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def KeepOp : Heddle_Op<"keep"> {
  let summary = "Uses values, so that the ops which make them are not dead";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def BasePointerOp : Heddle_Op<"base_pointer", [Pure]> {
  let summary = "A memref's aligned pointer, without its offset";
  let arguments = (ins AnyMemRef:$memref);
  let results = (outs Pointer:$result);
  let assemblyFormat = "$memref attr-dict `:` type($memref)";
}

def WorkgroupMemoryOp : Heddle_Op<"workgroup_memory", [Pure]> {
  let summary = "The buffer at a byte offset in the block's workgroup memory";
  let arguments = (ins I64Attr:$offset);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$offset attr-dict `:` type($result)";
}

def BlockBufferOp : Heddle_Op<"block_buffer"> {
  let summary = "Memory that belongs to the block, on the vector engine";
  let description = [{
    No other core sees it, and it has `kSlackBytes` on both sides, so that a
    vector access with one lane inside it needs no mask.
  }];
  let arguments = (ins I64Attr:$bytes);
  let results = (outs Res<Pointer, "", [MemAlloc]>:$result);
  let assemblyFormat = "$bytes attr-dict";
  let extraClassDeclaration = [{
    static constexpr int64_t kSlackBytes = 512;
    static constexpr int64_t kAlignment = 64;
  }];
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

def ThreadIndexOp : Heddle_Op<"thread_index", [Pure]> {
  let summary = "The thread's number in its block, x first";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def LaneOp : Heddle_Op<"lane", [Pure]> {
  let summary = "The SIMD lane that runs the thread";
  let description = [{
    It is below 32. It equals `gpu.lane_id` if the kernel has a subgroup op.
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def SubgroupBarrierOp : Heddle_Op<"subgroup_barrier"> {
  let summary = "Waits for those of the subgroup's threads that come this way";
  let assemblyFormat = "attr-dict";
}

def ExchangeOp : Heddle_Op<"exchange", [AllTypesMatch<["value", "result"]>]> {
  let summary = "Reads a value from a lane of the subgroup";
  let description = [{
    `lane` is below the subgroup's size. Unlike `gpu.shuffle` this op is not pure,
    so no upstream pass moves it across control flow. Lanes from `valid_lanes` on
    are told that their result is not valid.
  }];
  let arguments = (ins AnyType:$value, I32:$lane,
                       DefaultValuedAttr<I32Attr, "32">:$valid_lanes);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$value `from` $lane attr-dict `:` type($value)";
}

def YieldOp : Heddle_Op<"yield", [Pure, Terminator, ReturnLike]> {
  let summary = "Ends a region";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* No values. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

class Heddle_RegionOp<string mnemonic, list<Trait> traits = []>
    : Heddle_Op<mnemonic,
                traits # [SingleBlockImplicitTerminator<"YieldOp">]> {
  let regions = (region SizedRegion<1>:$region);
}

def SerialOp : Heddle_RegionOp<"serial", [RecursiveMemoryEffects]> {
  let summary = "Code that the threads of a block run one after another";
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = "(`->` type($results)^)? $region attr-dict";
}

def OnceOp : Heddle_RegionOp<"once"> {
  let summary = "A barrier, after which the region runs once for the block";
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = "(`->` type($results)^)? $region attr-dict";
}

def ThreadsOp : Heddle_RegionOp<"threads", [RecursiveMemoryEffects]> {
  let summary = "Runs a region without barriers for each thread of the block";
  let description = [{
    `interleave_x` groups of lanes of one row, or `interleave_y` rows, are to
    share their uniform loops.
  }];
  let arguments = (ins DefaultValuedAttr<I64Attr, "1">:$interleave_x,
                       DefaultValuedAttr<I64Attr, "1">:$interleave_y);
  let assemblyFormat = "$region attr-dict";
}

def LanesOp : Heddle_RegionOp<"lanes", [RecursiveMemoryEffects]> {
  let summary = "Runs a region for `width` threads in lockstep";
  let description = [{ The region's argument is the lane, from 0. }];
  let arguments = (ins I64Attr:$width);
  let assemblyFormat = "$width $region attr-dict";
}

//===----------------------------------------------------------------------===//
// Vulkan
//===----------------------------------------------------------------------===//

def PushConstantsOp : Heddle_Op<"push_constants", [Pure]> {
  let summary = "The address of the launch's push constants";
  let arguments = (ins I64Attr:$bytes);
  let results = (outs Pointer:$result);
  let assemblyFormat = "$bytes attr-dict";
}

def ConstantBufferOp : Heddle_Op<"constant_buffer", [Pure]> {
  let summary = "The address of a thread's own copy of some bytes";
  let arguments = (ins DenseI8ArrayAttr:$bytes);
  let results = (outs Pointer:$result);
  let assemblyFormat = "$bytes attr-dict";
}

def ExitOp : Heddle_Op<"exit"> {
  let summary = "Ends the thread. Only its block's terminator may follow";
  let assemblyFormat = "attr-dict";
}

def LoadMatrixOp : Heddle_Op<"load_matrix"> {
  let summary = "gpu.subgroup_mma_load_matrix, from an address";
  let arguments = (ins Pointer:$address, I64Attr:$lead, UnitAttr:$transpose);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$address attr-dict `:` type($result)";
}

def StoreMatrixOp : Heddle_Op<"store_matrix"> {
  let summary = "gpu.subgroup_mma_store_matrix, to an address";
  let arguments = (ins AnyType:$matrix, Pointer:$address, I64Attr:$lead,
                       UnitAttr:$transpose);
  let assemblyFormat = "$matrix `,` $address attr-dict `:` type($matrix)";
}

def MatrixLengthOp : Heddle_Op<"matrix_length", [Pure]> {
  let summary = "How many of a matrix's elements each thread holds";
  let arguments = (ins AnyType:$matrix);
  let results = (outs Index:$result);
  let assemblyFormat = "$matrix attr-dict `:` type($matrix)";
}
