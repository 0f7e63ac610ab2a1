// Replaces NVVM ops and system calls with what the PTX ISA says that they do.

#ifndef HEDDLE_TARGETS_NVIDIA_EMULATION_EMULATOR_H
#define HEDDLE_TARGETS_NVIDIA_EMULATION_EMULATOR_H

#include "heddle/Runtime/PtxAbi.h"
#include "heddle/Support/CodeBuilder.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace heddle {

/// Accesses to the program's memory are in the IR, where the checker sees them.
/// The runtime finds their addresses, and has threads meet.
class Emulator : public CodeBuilder {
public:
  /// Sites follow the order of the code.
  Emulator(mlir::Operation *op, int64_t site, bool isChecked)
      : CodeBuilder(op), site(site), isChecked(isChecked) {}

  /// The results of `op`, or nothing if it is not one that is known.
  using Results = std::optional<Values>;
  Results emulate(mlir::Operation *op);

  /// Calls heddlePtxNAME, with the op's place first.
  Value callPtx(llvm::StringRef name, ValueRange arguments, Type result = {});
  Value toGeneric(Value pointer);
  /// `predicate` may be null.
  Values when(Value predicate, llvm::function_ref<void()> body);
  /// A stack array that holds `values`.
  Value array(ValueRange values);
  void copyBytes(Value to, Value from, Value count);

  /// For the checker: the thread hands on, or takes over, what is ordered
  /// through the word at `pointer`.
  void release(Value pointer);
  void acquire(Value pointer);
  /// Arrives at an mbarrier, which then expects `bytes` more.
  Value arrive(Value barrier, Value count, Value bytes);

  int64_t site;
  bool isChecked;
};

Emulator::Results emulateBarrier(Emulator &b, mlir::Operation *op);
Emulator::Results emulateCopy(Emulator &b, mlir::Operation *op);
Emulator::Results emulateMatrixOp(Emulator &b, mlir::Operation *op);
Emulator::Results emulateScalarOp(Emulator &b, mlir::Operation *op);

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_EMULATION_EMULATOR_H
