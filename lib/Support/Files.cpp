// Writes files.

#include "heddle/Support/Files.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

Error heddle::writeFile(StringRef path, StringRef contents) {
  return writeToOutput(path, [&](raw_ostream &out) -> Error {
    out << contents;
    out.flush();
    if (path == "/dev/null")
      return Error::success();
    // LLVM ends the process over an error that is left in the stream.
    auto &file = static_cast<raw_fd_ostream &>(out);
    std::error_code error = file.error();
    file.clear_error();
    return error ? createFileError(path, error) : Error::success();
  });
}
