// Writes files.

#ifndef HEDDLE_SUPPORT_FILES_H
#define HEDDLE_SUPPORT_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

namespace heddle {

/// Writes all of `contents`, or leaves `path` as it was. "-" is stdout.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents,
                      bool isExecutable = false);

/// A temporary folder, which is made with its first file.
class ScratchFolder {
public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder();

  /// Returns the file's path.
  llvm::Expected<std::string> add(const llvm::Twine &name,
                                  llvm::StringRef contents);
  std::string getPath(const llvm::Twine &name) const {
    return (folder + "/" + name).str();
  }

private:
  llvm::SmallString<128> folder;
};

/// Runs `program FLAGS -o OUTPUT INPUT`, with `text` in INPUT, and returns what
/// it writes.
llvm::Expected<std::string> runTool(llvm::StringRef program,
                                    llvm::ArrayRef<llvm::StringRef> flags,
                                    llvm::StringRef text);

} // namespace heddle

#endif // HEDDLE_SUPPORT_FILES_H
