// Prints errors as FILE:LINE:COL, with the user's line.

#include "Diagnostics.h"
#include "heddle/Support/CodeBuilder.h"

using namespace mlir;
using namespace heddle;

/// Generated programs can have lines of megabytes.
static constexpr size_t kMaxShownColumns = 240;

DiagnosticPrinter::DiagnosticPrinter(MLIRContext &context,
                                     llvm::SourceMgr &sources)
    : ScopedDiagnosticHandler(&context), sources(sources) {
  context.printOpOnDiagnostic(false);
  setHandler([this](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error ||
        std::exchange(hasFailed, true))
      return;
    print(diagnostic, "error");
    for (const Diagnostic &note : diagnostic.getNotes())
      print(note, "note");
  });
}

void DiagnosticPrinter::print(const Diagnostic &diagnostic,
                              StringRef severity) {
  std::string where = formatLocation(diagnostic.getLocation());
  llvm::errs() << where << ": " << severity << ": " << diagnostic << "\n";
  showSource(where);
}

void DiagnosticPrinter::showSource(StringRef where) const {
  auto [rest, columnText] = where.rsplit(':');
  auto [file, lineText] = rest.rsplit(':');
  unsigned line = 0;
  unsigned column = 0;
  if (sources.getNumBuffers() == 0 || lineText.getAsInteger(10, line) ||
      columnText.getAsInteger(10, column) || line == 0 || column == 0)
    return;
  unsigned id = sources.getMainFileID();
  const llvm::MemoryBuffer &buffer = *sources.getMemoryBuffer(id);
  SMLoc start = sources.FindLocForLineAndColumn(id, line, 1);
  if (file != buffer.getBufferIdentifier() || !start.isValid())
    return;

  StringRef text =
      buffer.getBuffer()
          .drop_front(start.getPointer() - buffer.getBufferStart())
          .take_until([](char c) { return c == '\n' || c == '\r'; });
  size_t caret = column - 1;
  size_t skipped = caret < kMaxShownColumns ? 0 : caret - kMaxShownColumns / 2;
  text = text.substr(skipped, kMaxShownColumns);
  llvm::errs() << text << "\n";
  for (char c : text.take_front(caret - skipped))
    llvm::errs() << (c == '\t' ? c : ' ');
  llvm::errs() << "^\n";
}
