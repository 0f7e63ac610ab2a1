// Writes files.

#include "heddle/Support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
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

Expected<std::string>
heddle::runTool(StringRef program, ArrayRef<StringRef> flags, StringRef text) {
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("heddle", folder))
    return createStringError(error, "cannot make a temporary folder: " +
                                        error.message());
  llvm::scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/input").str();
  std::string output = (folder + "/output").str();
  std::string log = (folder + "/log").str();
  if (Error error = writeFile(input, text))
    return error;

  SmallVector<StringRef> command = {program};
  append_range(command, flags);
  command.append({"-o", output, input});
  std::string problem;
  int status = sys::ExecuteAndWait(
      program, command, std::nullopt,
      {StringRef(), StringRef(log), StringRef(log)}, 0, 0, &problem);
  auto result = MemoryBuffer::getFile(status == 0 ? output : log);
  std::string contents = result ? (*result)->getBuffer().str() : "";
  if (status == 0 && result)
    return contents;
  return createStringError(program + " failed: " + problem +
                           StringRef(contents).trim());
}
