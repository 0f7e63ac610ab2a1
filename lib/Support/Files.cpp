// Writes files.

#include "heddle/Support/Files.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

Error heddle::writeFile(StringRef path, StringRef contents, bool isExecutable) {
  Error result = writeToOutput(path, [&](raw_ostream &out) -> Error {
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
  if (!result && isExecutable && sys::fs::is_regular_file(path))
    return errorCodeToError(sys::fs::setPermissions(
        path,
        static_cast<sys::fs::perms>(sys::fs::all_all & ~sys::fs::getUmask())));
  return result;
}

heddle::ScratchFolder::~ScratchFolder() {
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
}

Expected<std::string> heddle::ScratchFolder::add(const Twine &name,
                                                 StringRef contents) {
  if (folder.empty())
    if (std::error_code error =
            sys::fs::createUniqueDirectory("heddle", folder))
      return createStringError(error, "cannot make a temporary folder: " +
                                          error.message());
  std::string path = getPath(name);
  if (Error error = writeFile(path, contents))
    return error;
  return path;
}

Expected<std::string>
heddle::runTool(StringRef program, ArrayRef<StringRef> flags, StringRef text) {
  ScratchFolder folder;
  std::string input;
  if (Error error = folder.add("input", text).moveInto(input))
    return error;
  std::string output = folder.getPath("output"), log = folder.getPath("log");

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
