// What the heddle command does. Each function reports its own errors.

#ifndef HEDDLE_DRIVER_DRIVER_H
#define HEDDLE_DRIVER_DRIVER_H

#include "heddle/Driver/Pipeline.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/LogicalResult.h"

#include <vector>

namespace heddle {

struct RunOptions {
  std::string entry = "main";
  /// The type that the entry must return, or "void"; any if empty.
  std::string entryResult;
  std::vector<std::string> sharedLibraries;
  Engine engine = Engine::Auto;
  llvm::CodeGenOptLevel optLevel = llvm::CodeGenOptLevel::Aggressive;
  /// Prints where the time went.
  bool profile = false;
  /// With `profile`: where to write a trace, if not empty.
  std::string tracePath;
  /// As in PipelineOptions.
  bool check = false;
  bool hasNarrowIndex = false;
};

enum ExitStatus : uint8_t { Success, Failure, WrongUsage, FaultsFound };

struct ReportOptions {
  enum Format : uint8_t { Text, Json, Sarif };

  Format format = Text;
  /// If not empty, the report goes here, and its text form to stderr.
  std::string path;
};

/// Compiles and runs the program in `path`. A run that fails ends the process.
llvm::LogicalResult runProgram(llvm::StringRef path, const RunOptions &options);

/// Runs the program with every check on, and reports what they find. A run that
/// fails ends the process, after the report.
ExitStatus checkProgram(llvm::StringRef path, RunOptions options,
                        const ReportOptions &report);

/// Whether a program has run in this process, and so may have damaged it.
bool hasRunProgram();

/// Prints the program in `path` in today's spelling.
llvm::LogicalResult upgradeProgram(llvm::StringRef path);

/// Prints what programs can run on.
llvm::LogicalResult listDevices();

/// Prints an error that has no place in a program.
llvm::LogicalResult reportError(const llvm::Twine &message);

inline constexpr llvm::StringLiteral kNoGpuTargets =
    "this version of Heddle has only the cpu target";

} // namespace heddle

#endif // HEDDLE_DRIVER_DRIVER_H
