// Checks the encoding of a program's bytes.

#ifndef HEDDLE_LIB_INPUT_SOURCE_H
#define HEDDLE_LIB_INPUT_SOURCE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace heddle::input {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// Returns bytecode as it is, and text without a byte order mark or CRLF line
/// ends, in a buffer called `name`.
llvm::Expected<Buffer> cleanSource(llvm::StringRef text, llvm::StringRef name);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_SOURCE_H
