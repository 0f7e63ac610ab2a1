// Writes files.

#ifndef HEDDLE_SUPPORT_FILES_H
#define HEDDLE_SUPPORT_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace heddle {

/// Writes all of `contents`, or leaves `path` as it was. "-" is stdout.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents);

/// Runs `program FLAGS -o OUTPUT INPUT`, with `text` in INPUT, and returns what
/// it writes.
llvm::Expected<std::string> runTool(llvm::StringRef program,
                                    llvm::ArrayRef<llvm::StringRef> flags,
                                    llvm::StringRef text);

} // namespace heddle

#endif // HEDDLE_SUPPORT_FILES_H
