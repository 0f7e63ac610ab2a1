// Reads the bytes of a program, and checks their size and encoding.

#ifndef HEDDLE_LIB_INPUT_SOURCE_H
#define HEDDLE_LIB_INPUT_SOURCE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace heddle::input {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// Reads `path`, or standard input for "-".
llvm::Expected<std::string> readSource(llvm::StringRef path);

/// Returns bytecode as it is, and text without a byte order mark or CRLF line
/// ends, in a buffer called `name`.
llvm::Expected<Buffer> cleanSource(llvm::StringRef text, llvm::StringRef name,
                                   unsigned section);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_SOURCE_H
