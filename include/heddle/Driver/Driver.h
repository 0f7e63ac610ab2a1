// What the heddle command does. Each function reports its own errors.

#ifndef HEDDLE_DRIVER_DRIVER_H
#define HEDDLE_DRIVER_DRIVER_H

#include "heddle/Driver/Pipeline.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/LogicalResult.h"

#include <optional>
#include <vector>

namespace heddle {

struct CompileOptions {
  /// Nothing stands for the best that is there.
  std::optional<Backend> target = {};
  /// The driver fills in what follows from the target and the machine.
  PipelineOptions pipeline = {};
  /// LLVM's data layout for the host; the machine's if empty.
  std::string dataLayout = {};
  std::vector<std::string> sharedLibraries = {};
};

struct RunOptions : CompileOptions {
  std::string entry = "main";
  /// The type that the entry must return, or "void"; any if empty.
  std::string entryResult = {};
  /// Prints where the time went.
  bool profile = false;
  /// With `profile`: where to write a trace, if not empty.
  std::string tracePath = {};
};

/// What `heddle build` writes.
enum class Artifact : uint8_t {
  Ptx,
  Cubin,
  Hsaco,
  Spirv,
  /// For a GPU the kernels, and for the CPU the whole program.
  Llvm,
  /// The whole program, with the code for a GPU as data.
  HostLlvm,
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
                        const ReportOptions &output);

/// Compiles the program in `path`, and writes `output` whole or not at all.
ExitStatus buildProgram(llvm::StringRef path, CompileOptions options,
                        Artifact artifact, llvm::StringRef output);

/// Whether a program has run in this process, and so may have damaged it.
bool hasRunProgram();

/// Prints the program in `path` in today's spelling.
llvm::LogicalResult upgradeProgram(llvm::StringRef path);

/// Prints what programs can run on.
llvm::LogicalResult listDevices();

/// Prints an error that has no place in a program.
llvm::LogicalResult reportError(const llvm::Twine &message);

} // namespace heddle

#endif // HEDDLE_DRIVER_DRIVER_H
