// Prints errors as FILE:LINE:COL, with the user's line.

#include "Diagnostics.h"
#include "heddle/Driver/Driver.h"
#include "heddle/Input/Reader.h"
#include "heddle/Support/CodeBuilder.h"

using namespace mlir;
using namespace heddle;

/// Generated programs can have lines of megabytes.
static constexpr size_t kMaxShownColumns = 240;

static thread_local raw_ostream *captured = nullptr;

raw_ostream &heddle::getDiagnosticStream() {
  return captured ? *captured : llvm::errs();
}

DiagnosticCapture::DiagnosticCapture()
    : outer(std::exchange(captured, &stream)) {}
DiagnosticCapture::~DiagnosticCapture() { captured = outer; }

/// Sections are meant to be read apart, and may not make sense together.
static void noteSections(llvm::SourceMgr &sources, StringRef error) {
  const llvm::MemoryBuffer &buffer =
      *sources.getMemoryBuffer(sources.getMainFileID());
  if (!error.starts_with("redefinition of") &&
      !error.starts_with("no entry point"))
    return;
  StringRef text = buffer.getBuffer();
  for (size_t mark : findSectionMarks(text))
    if (StringRef before = text.take_front(mark); !before.trim().empty())
      return printMessage(
          sources,
          (buffer.getBufferIdentifier() + ":" + Twine(before.count('\n') + 1) +
           ":1")
              .str(),
          "note",
          "this splits the file into sections; choose one with --section N");
}

void heddle::printDiagnostics(MLIRContext &context, llvm::SourceMgr &sources) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [&sources, hasFailed = std::make_shared<bool>()](Diagnostic &error) {
        if (error.getSeverity() != DiagnosticSeverity::Error ||
            std::exchange(*hasFailed, true))
          return;
        printMessage(sources, formatLocation(error.getLocation()), "error",
                     error.str());
        for (const Diagnostic &note : error.getNotes())
          printMessage(sources, formatLocation(note.getLocation()), "note",
                       note.str());
        noteSections(sources, error.str());
      });
}

void heddle::printMessage(llvm::SourceMgr &sources, StringRef where,
                          StringRef severity, const Twine &message,
                          raw_ostream &out) {
  out << where << ": " << severity << ": " << message << "\n";
  showSource(sources, where, out);
}

std::optional<SourcePosition> SourcePosition::parse(StringRef where) {
  auto [rest, columnText] = where.rsplit(':');
  auto [file, lineText] = rest.rsplit(':');
  SourcePosition position = {file};
  if (lineText.getAsInteger(10, position.line) ||
      columnText.getAsInteger(10, position.column) || position.line == 0 ||
      position.column == 0)
    return std::nullopt;
  return position;
}

void heddle::showSource(llvm::SourceMgr &sources, StringRef where,
                        raw_ostream &out) {
  std::optional<SourcePosition> position = SourcePosition::parse(where);
  if (sources.getNumBuffers() == 0 || !position)
    return;
  auto [file, line, column] = *position;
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
  out << text << "\n";
  for (char c : text.take_front(caret - skipped))
    out << (c == '\t' ? c : ' ');
  out << "^\n";
}

LogicalResult heddle::reportError(const Twine &message) {
  getDiagnosticStream() << "heddle: error: " << message << "\n";
  return failure();
}

LogicalResult heddle::report(llvm::Error error) {
  return error ? reportError(llvm::toString(std::move(error))) : success();
}
