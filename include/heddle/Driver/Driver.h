// What the heddle command does. Each function reports its own errors.

#ifndef HEDDLE_DRIVER_DRIVER_H
#define HEDDLE_DRIVER_DRIVER_H

#include "heddle/Driver/Pipeline.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/LogicalResult.h"

#include <vector>

namespace heddle {

struct RunOptions {
  std::string entry = "main";
  /// The type that the entry must return, or "void"; any if empty.
  std::string entryResult;
  std::vector<std::string> sharedLibraries;
  Engine engine = Engine::Auto;
  unsigned optLevel = 3;
};

/// Compiles and runs the program in `path`. A run that fails ends the process.
llvm::LogicalResult runProgram(llvm::StringRef path, const RunOptions &options);

/// Prints the program in `path` in today's spelling.
llvm::LogicalResult upgradeProgram(llvm::StringRef path);

} // namespace heddle

#endif // HEDDLE_DRIVER_DRIVER_H
