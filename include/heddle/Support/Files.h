// Writes files.

#ifndef HEDDLE_SUPPORT_FILES_H
#define HEDDLE_SUPPORT_FILES_H

#include "llvm/Support/Error.h"

namespace heddle {

/// Writes all of `contents`, or leaves `path` as it was. "-" is stdout.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents);

} // namespace heddle

#endif // HEDDLE_SUPPORT_FILES_H
