// Prints errors as FILE:LINE:COL, with the user's line.

#ifndef HEDDLE_DRIVER_DIAGNOSTICS_H
#define HEDDLE_DRIVER_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace heddle {

/// Prints the source line of a "FILE:LINE:COL", if it is in the program.
void showSource(llvm::SourceMgr &sources, llvm::StringRef where);

/// Prints "WHERE: SEVERITY: MESSAGE" and the source line.
void printMessage(llvm::SourceMgr &sources, llvm::StringRef where,
                  llvm::StringRef severity, const llvm::Twine &message);

/// Makes `context` print its first error, with the notes. What follows the
/// first is its consequence.
void printDiagnostics(mlir::MLIRContext &context, llvm::SourceMgr &sources);

} // namespace heddle

#endif // HEDDLE_DRIVER_DIAGNOSTICS_H
