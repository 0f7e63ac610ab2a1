// Finds the functions that a program declares but does not define.

#ifndef HEDDLE_DRIVER_LIBRARIES_H
#define HEDDLE_DRIVER_LIBRARIES_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// In order: the user's libraries, this process with Heddle's runtime, SLEEF,
/// and MLIR's own utilities. The last two are loaded only when needed.
class Libraries {
public:
  llvm::Error load(llvm::ArrayRef<std::string> paths);

  /// Changes whenever one of the user's libraries does.
  llvm::StringRef getIdentity() const { return identity; }

  /// Null if no library has it.
  void *find(llvm::StringRef name);

  /// Makes each of the module's declarations call the form of its function that
  /// exists: the plain one, or `_mlir_ciface_`. If there is neither, it fails
  /// unless `mayLinkLater`.
  mlir::LogicalResult bindDeclarations(mlir::ModuleOp module,
                                       bool mayLinkLater = false);

  /// Lets the libraries end their work, as mlir-runner does. For MLIR's async
  /// runtime that means waiting for its tasks.
  void finish();

private:
  /// The first library in which `has` finds what it wants.
  void *search(llvm::function_ref<bool(void *library)> has);

  llvm::SmallVector<void *> handles;
  size_t numFallbacksTried = 0;
  std::string identity;
  /// What libraries gave to `__mlir_execution_engine_init`.
  llvm::StringMap<void *> exported;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_LIBRARIES_H
