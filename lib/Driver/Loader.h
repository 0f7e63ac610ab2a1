// Gets a program ready to call in this process.

#ifndef HEDDLE_DRIVER_LOADER_H
#define HEDDLE_DRIVER_LOADER_H

#include "Compiler.h"
#include "Libraries.h"

namespace heddle {

/// Prints its own errors.
class Loader {
public:
  /// Compiles the main buffer of `sources` for the target that the options
  /// name, or for the best one that can run it. `profile` may be null.
  std::optional<LinkedProgram> load(RunOptions given,
                                    Profile *profile = nullptr);
  /// After `load`: compiles another selection, for the same device.
  std::optional<LinkedProgram> loadMore(Selection selection);

  llvm::SourceMgr sources;
  Libraries libraries;
  /// Once it has loaded, these name the device.
  RunOptions options;

private:
  std::optional<std::vector<std::string>> compileForTarget(Profile *profile);
  std::optional<LinkedProgram>
  linkIfAny(const std::optional<std::vector<std::string>> &objects);

  Machine machine;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_LOADER_H
