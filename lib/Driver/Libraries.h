// Finds the functions that a program declares but does not define.

#ifndef HEDDLE_DRIVER_LIBRARIES_H
#define HEDDLE_DRIVER_LIBRARIES_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// The file of the loaded library, or program, that has `address`.
std::string getFileAround(const void *address);
/// For a handle of dlopen's.
const char *getLibraryFile(void *library);
/// A file of the folder that lies beside libheddle_runtime.so.
std::string getPartPath(llvm::StringRef name);

/// In order: the user's libraries, Heddle's runtime with SLEEF and libc, this
/// process, and MLIR's own utilities, which are loaded only when needed.
class Libraries {
public:
  /// With `isForBuild`, it has only what a built file will have.
  explicit Libraries(bool isForBuild = false) : isForBuild(isForBuild) {}

  /// The user's files that the declarations have been bound to.
  llvm::SetVector<llvm::StringRef> used;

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

  bool isForBuild;
  llvm::SmallVector<void *> handles;
  /// Of the user's libraries.
  llvm::DenseMap<void *, const char *> files;
  size_t numFallbacksTried = 0;
  std::string identity;
  /// What libraries gave to `__mlir_execution_engine_init`.
  llvm::StringMap<void *> exported;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_LIBRARIES_H
