// Compiles a program's text to object files.

#ifndef HEDDLE_DRIVER_COMPILER_H
#define HEDDLE_DRIVER_COMPILER_H

#include "heddle/Driver/Driver.h"
#include "heddle/Driver/Machine.h"
#include "heddle/Input/Reader.h"

namespace heddle {

class Libraries;
class Profile;

struct CompiledProgram {
  /// The "FILE:LINE:COL" of the entry point.
  std::string entry;
  std::vector<std::string> objects;
};

/// Works on the main buffer of `sources`, and prints its own errors unless it
/// is quiet.
class Compiler {
public:
  explicit Compiler(llvm::SourceMgr &sources, bool isQuiet = false);

  std::optional<Program> parse();
  /// Also applies the transform script in it, if there is one.
  std::optional<Program> parseAndTransform();

  /// Runs the pipeline. `profile` may be null.
  llvm::LogicalResult lower(mlir::ModuleOp module, PipelineOptions options,
                            Profile *profile = nullptr);

  /// `profile` may be null.
  std::optional<CompiledProgram> compile(const RunOptions &options,
                                         const Machine &machine,
                                         Libraries &libraries,
                                         Profile *profile);

private:
  llvm::SourceMgr &sources;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

/// Compiles, unless the cache has the result. `profile` may be null.
std::optional<CompiledProgram>
loadOrCompile(llvm::SourceMgr &sources, const RunOptions &options,
              const Machine &machine, Libraries &libraries, Profile *profile);

using EntryFunction = void (*)(void *);
llvm::Expected<EntryFunction> link(const CompiledProgram &program,
                                   Libraries &libraries);

} // namespace heddle

#endif // HEDDLE_DRIVER_COMPILER_H
