// Compiles a program's text to object files.

#ifndef HEDDLE_DRIVER_COMPILER_H
#define HEDDLE_DRIVER_COMPILER_H

#include "Interface.h"
#include "heddle/Driver/Machine.h"
#include "heddle/Input/Reader.h"

namespace heddle {

class Libraries;
class Profile;

/// The symbol of a program's abi::Functions, when it is linked in this process.
inline constexpr llvm::StringLiteral kTableSymbol = "heddle.functions";

/// A program in the LLVM dialect.
struct LoweredProgram {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Interface interface;
};

/// Removes the program's data layout, and returns `options` with what it asks
/// for.
PipelineOptions takeDataLayout(mlir::ModuleOp module, PipelineOptions options);

/// Works on the main buffer of `sources`, and prints its own errors.
class Compiler {
public:
  explicit Compiler(llvm::SourceMgr &sources);

  std::optional<Program> parse();
  /// Also applies the transform script in it, if there is one.
  std::optional<Program> parseAndTransform();

  /// Runs the pipeline. `profile` may be null.
  llvm::LogicalResult lower(mlir::ModuleOp module, PipelineOptions options,
                            Profile *profile = nullptr);

  /// All steps from the text to the LLVM dialect.
  std::optional<LoweredProgram> lowerProgram(const RunOptions &options,
                                             Libraries &libraries,
                                             Profile *profile = nullptr);

private:
  llvm::SourceMgr &sources;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

/// Returns a program's object files, from the cache if it has them.
std::optional<std::vector<std::string>>
loadOrCompile(llvm::SourceMgr &sources, const RunOptions &options,
              const Machine &machine, Libraries &libraries, Profile *profile);

struct LinkedProgram {
  const abi::Functions *functions;
  /// As in LinkedCode.
  std::function<void()> unload;
};

llvm::Expected<LinkedProgram> link(llvm::ArrayRef<std::string> objects,
                                   Libraries &libraries);

} // namespace heddle

#endif // HEDDLE_DRIVER_COMPILER_H
