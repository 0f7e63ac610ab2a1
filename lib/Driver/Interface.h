// Decides what others may call in a program.

#ifndef HEDDLE_DRIVER_INTERFACE_H
#define HEDDLE_DRIVER_INTERFACE_H

#include "heddle/Driver/Driver.h"
#include "heddle/Runtime/CallAbi.h"

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// An abi::Parameter, with what it points to. If it cannot be passed, its
/// elements have no bytes.
struct Parameter {
  bool isMemRef() const { return rank != abi::Parameter::kScalar; }

  std::string type;
  abi::Number number = abi::Number::Signed;
  int64_t elementBytes = 0;
  int64_t rank = abi::Parameter::kScalar;
  llvm::SmallVector<int64_t> fields = {};
  bool isDense = false, isWritten = false;
};

struct Callable {
  std::string name, where;
  /// The function that calls it. Empty if it has been left out.
  std::string wrapper = {};
  /// The arguments, then the results.
  std::vector<Parameter> parameters = {};
  size_t numArguments = 0;
  bool isKernel = false;
  /// It has llvm.emit_c_interface.
  bool hasCInterface = false;
};

struct Interface {
  std::vector<Callable> callables;
  /// As in abi::Functions.
  bool hasVariables = false;
};

/// Gives a wrapper to each function that `selection` takes, and makes every
/// other symbol private. `path` is for messages.
mlir::FailureOr<Interface> addWrappers(mlir::ModuleOp module,
                                       llvm::StringRef path,
                                       const Selection &selection);

} // namespace heddle

#endif // HEDDLE_DRIVER_INTERFACE_H
