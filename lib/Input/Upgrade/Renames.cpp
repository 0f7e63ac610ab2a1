// Ops whose names have changed. A new name need not exist today, if a rule in
// Rules.cpp takes it further.

#include "Renames.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace heddle::input {

using RenameTable = StringMap<StringRef>;

/// Unprefixed ops that need no `%x =` before them, and are nobody's keyword.
static const RenameTable &getStatementRenames() {
  static const RenameTable kTable = {
      {"assert", "cf.assert"},
      {"br", "cf.br"},
      {"cond_br", "cf.cond_br"},
      {"switch", "cf.switch"},
      {"call", "func.call"},
      {"call_indirect", "func.call_indirect"},
      {"func", "func.func"},
      {"return", "func.return"},
      {"assume_alignment", "memref.assume_alignment"},
      {"dealloc", "memref.dealloc"},
      {"dma_start", "memref.dma_start"},
      {"dma_wait", "memref.dma_wait"},
      {"prefetch", "memref.prefetch"},
      {"store", "memref.store"},
      {"global_memref", "memref.global"},
      {"tensor_store", "memref.tensor_store"},
      {"module_terminator", "builtin.module_terminator"},
  };
  return kTable;
}

static const RenameTable &getOtherRenames() {
  static const RenameTable kTable = {
      // The standard dialect, now `arith`.
      {"addf", "arith.addf"},
      {"addi", "arith.addi"},
      {"bitcast", "arith.bitcast"},
      {"cmpf", "arith.cmpf"},
      {"cmpi", "arith.cmpi"},
      {"constant", "arith.constant"},
      {"divf", "arith.divf"},
      {"fptosi", "arith.fptosi"},
      {"fptoui", "arith.fptoui"},
      {"index_cast", "arith.index_cast"},
      {"maxsi", "arith.maxsi"},
      {"maxui", "arith.maxui"},
      {"minsi", "arith.minsi"},
      {"minui", "arith.minui"},
      {"mulf", "arith.mulf"},
      {"muli", "arith.muli"},
      {"negf", "arith.negf"},
      {"remf", "arith.remf"},
      {"select", "arith.select"},
      {"sitofp", "arith.sitofp"},
      {"subf", "arith.subf"},
      {"subi", "arith.subi"},
      {"trunci", "arith.trunci"},
      {"uitofp", "arith.uitofp"},
      {"and", "arith.andi"},
      {"or", "arith.ori"},
      {"xor", "arith.xori"},
      {"ceildivi_signed", "arith.ceildivsi"},
      {"floordivi_signed", "arith.floordivsi"},
      {"divi_signed", "arith.divsi"},
      {"divi_unsigned", "arith.divui"},
      {"remi_signed", "arith.remsi"},
      {"remi_unsigned", "arith.remui"},
      {"divis", "arith.divsi"},
      {"diviu", "arith.divui"},
      {"remis", "arith.remsi"},
      {"remiu", "arith.remui"},
      {"shift_left", "arith.shli"},
      {"shift_right_signed", "arith.shrsi"},
      {"shift_right_unsigned", "arith.shrui"},
      {"fpext", "arith.extf"},
      {"fptrunc", "arith.truncf"},
      {"sexti", "arith.extsi"},
      {"zexti", "arith.extui"},
      {"maxf", "arith.maximumf"},
      {"minf", "arith.minimumf"},

      // The standard dialect, now `math` and `complex`.
      {"absf", "math.absf"},
      {"atan", "math.atan"},
      {"atan2", "math.atan2"},
      {"copysign", "math.copysign"},
      {"cos", "math.cos"},
      {"exp", "math.exp"},
      {"exp2", "math.exp2"},
      {"log", "math.log"},
      {"log10", "math.log10"},
      {"log1p", "math.log1p"},
      {"log2", "math.log2"},
      {"powf", "math.powf"},
      {"rsqrt", "math.rsqrt"},
      {"sin", "math.sin"},
      {"sqrt", "math.sqrt"},
      {"tanh", "math.tanh"},
      {"ceilf", "math.ceil"},
      {"floorf", "math.floor"},
      {"fmaf", "math.fma"},
      {"addcf", "complex.add"},
      {"subcf", "complex.sub"},
      {"create_complex", "complex.create"},
      {"re", "complex.re"},
      {"im", "complex.im"},

      // The standard dialect, now `memref`.
      {"alloc", "memref.alloc"},
      {"alloca", "memref.alloca"},
      {"atomic_rmw", "memref.atomic_rmw"},
      {"atomic_yield", "memref.atomic_yield"},
      {"dim", "memref.dim"},
      {"generic_atomic_rmw", "memref.generic_atomic_rmw"},
      {"load", "memref.load"},
      {"rank", "memref.rank"},
      {"subview", "memref.subview"},
      {"transpose", "memref.transpose"},
      {"view", "memref.view"},
      {"get_global_memref", "memref.get_global"},
      {"memref_cast", "memref.cast"},
      {"memref_reinterpret_cast", "memref.reinterpret_cast"},
      {"memref_reshape", "memref.reshape"},

      // The standard dialect, now `vector`, `tensor` and `bufferization`.
      {"splat", "vector.splat"},
      {"extract_element", "tensor.extract"},
      {"subtensor", "tensor.extract_slice"},
      {"subtensor_insert", "tensor.insert_slice"},
      {"tensor_cast", "tensor.cast"},
      {"tensor_from_elements", "tensor.from_elements"},
      {"tensor_load", "bufferization.to_tensor"},
      {"tensor_to_memref", "bufferization.to_buffer"},

      // Structured control flow.
      {"loop.for", "scf.for"},
      {"loop.if", "scf.if"},
      {"loop.parallel", "scf.parallel"},
      {"loop.reduce", "scf.reduce"},
      {"loop.reduce.return", "scf.reduce.return"},
      {"loop.yield", "scf.yield"},
      {"scf.foreach_thread", "scf.forall"},
      {"scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"},
      {"affine.terminator", "affine.yield"},

      // Other dialects.
      {"builtin.func", "func.func"},
      {"arith.addui_carry", "arith.addui_extended"},
      {"arith.maxf", "arith.maximumf"},
      {"arith.minf", "arith.minimumf"},
      {"math.abs", "math.absf"},
      {"memref.buffer_cast", "bufferization.to_buffer"},
      {"memref.clone", "bufferization.clone"},
      {"memref.tensor_load", "bufferization.to_tensor"},
      {"bufferization.to_memref", "bufferization.to_buffer"},
      {"linalg.collapse_shape", "memref.collapse_shape"},
      {"linalg.expand_shape", "memref.expand_shape"},
      {"llvm.mlir.cast", "builtin.unrealized_conversion_cast"},
      {"llvm.mlir.null", "llvm.mlir.zero"},
      {"vector.flat_transpose", "llvm.intr.matrix.transpose"},
      {"vector.matrix_multiply", "llvm.intr.matrix.multiply"},
      {"vector.strided_slice", "vector.extract_strided_slice"},
      {"vector.warp_execute_on_lane_0", "gpu.warp_execute_on_lane_0"},
  };
  return kTable;
}

StringRef getModernName(StringRef name) {
  StringRef key = name;
  key.consume_front("std.");
  for (const RenameTable *table : {&getStatementRenames(), &getOtherRenames()})
    if (auto row = table->find(key); row != table->end())
      return row->second;
  return name;
}

bool isOldStatementName(StringRef name) {
  return getStatementRenames().contains(name);
}

} // namespace heddle::input
