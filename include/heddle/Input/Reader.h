// Reads a user's program, in today's spelling or an older one.

#ifndef HEDDLE_INPUT_READER_H
#define HEDDLE_INPUT_READER_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

#include <optional>
#include <string>

namespace heddle {

struct Program {
  /// Verified. Its locations refer to the user's own lines.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The program in today's spelling, with the user's comments and layout.
  /// Empty if the input was bytecode.
  std::string text;
};

/// Makes the file at `path`, or standard input for "-", the main buffer of
/// `sources`. Text loses its byte order mark and CRLF line ends. Unless
/// `section` is 0, it keeps only that one of those between `// -----` lines,
/// counted from 1.
llvm::Error loadProgram(llvm::StringRef path, llvm::SourceMgr &sources,
                        unsigned section = 0);
/// The same, for a file's `contents`.
llvm::Error loadProgram(llvm::StringRef contents, llvm::StringRef name,
                        llvm::SourceMgr &sources, unsigned section = 0);

/// The offsets of the lines that split `text` into sections.
std::vector<size_t> findSectionMarks(llvm::StringRef text);

/// Parses the main buffer of `sources`, which is MLIR text or bytecode. Errors
/// go to the context's diagnostic handler.
std::optional<Program> parseProgram(const llvm::SourceMgr &sources,
                                    mlir::MLIRContext &context);

} // namespace heddle

#endif // HEDDLE_INPUT_READER_H
