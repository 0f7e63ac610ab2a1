// Prints errors as FILE:LINE:COL, with the user's line.

#ifndef HEDDLE_DRIVER_DIAGNOSTICS_H
#define HEDDLE_DRIVER_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"

namespace heddle {

/// Stderr, unless this thread has a DiagnosticCapture.
llvm::raw_ostream &getDiagnosticStream();

/// Keeps what this thread would print, for as long as it lives.
class DiagnosticCapture {
public:
  DiagnosticCapture();
  DiagnosticCapture(const DiagnosticCapture &) = delete;
  ~DiagnosticCapture();

  std::string text;

private:
  llvm::raw_string_ostream stream{text};
  llvm::raw_ostream *outer;
};

struct SourcePosition {
  /// Of a "FILE:LINE:COL". Nothing if it is not one.
  static std::optional<SourcePosition> parse(llvm::StringRef where);

  llvm::StringRef file;
  unsigned line = 0;
  unsigned column = 0;
};

/// Prints the source line of a "FILE:LINE:COL", if it is in the program.
void showSource(llvm::SourceMgr &sources, llvm::StringRef where,
                llvm::raw_ostream &out = getDiagnosticStream());

/// Prints "WHERE: SEVERITY: MESSAGE" and the source line.
void printMessage(llvm::SourceMgr &sources, llvm::StringRef where,
                  llvm::StringRef severity, const llvm::Twine &message,
                  llvm::raw_ostream &out = getDiagnosticStream());

/// Makes `context` print its first error, with the notes. What follows the
/// first is its consequence.
void printDiagnostics(mlir::MLIRContext &context, llvm::SourceMgr &sources);

/// Prints `error`, if it is one, with reportError.
llvm::LogicalResult report(llvm::Error error);

} // namespace heddle

#endif // HEDDLE_DRIVER_DIAGNOSTICS_H
