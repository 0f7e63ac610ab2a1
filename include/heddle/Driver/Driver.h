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
  /// As for loadProgram.
  unsigned section = 0;
};

/// What others may call in a compiled program.
struct Selection {
  enum Kind : uint8_t {
    /// The function `entry`.
    Entry,
    /// Each public function, and each kernel.
    All,
    /// The kernel `entry`, for blocks of the size `block`.
    Kernel,
  };

  Kind kind = Entry;
  std::string entry = "main";
  /// The type that the entry must return, or "void"; any if empty.
  std::string entryResult = {};
  std::vector<int64_t> block = {};
  /// It goes into a file, which has no compiler beside it.
  bool isBuilt = false;
};

/// The values that an entry with arguments gets, and what becomes of its own.
struct ValueOptions {
  /// As in docs/running.md.
  std::vector<std::string> arguments = {};
  /// Fills the arguments that are not given.
  std::optional<uint64_t> seed = {};
  bool printsArguments = false;
  /// If not empty, results go into this folder and not to stdout.
  std::string savePath = {};
};

struct RunOptions : CompileOptions {
  Selection selection = {};
  ValueOptions values = {};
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
  // These have the runtime in them, and code for several devices.
  Executable,
  Shared,
  Object,
};

struct BuildOptions : CompileOptions {
  bool isLinked() const { return artifact >= Artifact::Executable; }

  Artifact artifact = Artifact::Executable;
  std::string output = {};
  /// For what is linked, in place of `target` and `pipeline.arch`. With no
  /// target, it has each that can take the program.
  std::vector<Backend> targets = {};
  std::vector<std::string> archs = {};
  /// Of an executable.
  Selection selection = {};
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

/// Compiles the program in `path`, and writes the output whole or not at all.
ExitStatus buildProgram(llvm::StringRef path, BuildOptions options);

/// Runs `work` on a stack that is large enough to compile on, and waits.
void runOnLargeStack(llvm::function_ref<void()> work);

/// Whether a program has run in this process, and so may have damaged it.
bool hasRunProgram();

/// Prints the program in `path` in today's spelling.
llvm::LogicalResult upgradeProgram(llvm::StringRef path, unsigned section);

/// Prints what programs can run on.
llvm::LogicalResult listDevices();

inline constexpr llvm::StringLiteral kInternalError =
    "internal error: this is a bug in Heddle or in MLIR";

/// Prints an error that has no place in a program.
llvm::LogicalResult reportError(const llvm::Twine &message);

/// The heddle command. It takes over the process's signals.
int runCommand(int argc, const char *const *argv);

} // namespace heddle

#endif // HEDDLE_DRIVER_DRIVER_H
