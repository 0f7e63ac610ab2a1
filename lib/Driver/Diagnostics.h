// Prints errors as FILE:LINE:COL, with the user's line.

#ifndef HEDDLE_DRIVER_DIAGNOSTICS_H
#define HEDDLE_DRIVER_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace heddle {

/// Prints the first error, with its notes; what follows is its consequence.
class DiagnosticPrinter : mlir::ScopedDiagnosticHandler {
public:
  DiagnosticPrinter(mlir::MLIRContext &context, llvm::SourceMgr &sources);

  /// Prints the source line of a "FILE:LINE:COL", if it is in the program.
  void showSource(llvm::StringRef where) const;

private:
  void print(const mlir::Diagnostic &diagnostic, llvm::StringRef severity);

  llvm::SourceMgr &sources;
  bool hasFailed = false;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_DIAGNOSTICS_H
