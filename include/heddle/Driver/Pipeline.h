// The passes that take a program from the gpu dialect to LLVM.

#ifndef HEDDLE_DRIVER_PIPELINE_H
#define HEDDLE_DRIVER_PIPELINE_H

#include "llvm/Support/CodeGen.h"

#include <cstdint>
#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace heddle {

enum class Engine : uint8_t {
  /// The vector engine for each kernel that it can take.
  Auto,
  Vector,
  Reference,
};

enum class IndexWidth : uint8_t { Auto, Narrow, Wide };

/// What becomes of the kernels.
enum class Backend : uint8_t {
  Cpu,
  /// PTX, which the host launches.
  Cuda,
  /// NVVM, on the reference engine.
  EmulatedCuda,
  /// NVVM for others to launch. The host is dropped.
  ExportedCuda,
};

struct PipelineOptions {
  /// Differs wherever the options do.
  std::string getKey() const;

  Backend backend = Backend::Cpu;
  Engine engine = Engine::Auto;
  /// As in Machine.
  std::string instructions = {};
  /// Of a GPU, such as "sm_90".
  std::string arch = {};
  /// Refuses kernels that a GPU may prove unable to run.
  bool isCautious = false;
  /// Sends events to the checker, from the reference engine.
  bool check = false;
  /// With `check`, Narrow reports the indices that do not fit.
  IndexWidth indexWidth = IndexWidth::Auto;
  /// Turns loop nests into launches, with `tile` in place of the usual sizes.
  bool offload = false;
  std::vector<int64_t> tile = {};
  bool barePointers = false;
  bool cWrappers = false;
  bool alignedAlloc = false;
  llvm::CodeGenOptLevel optLevel = llvm::CodeGenOptLevel::Aggressive;
};

/// On a builtin.module, which ends up in the LLVM dialect.
void buildPipeline(mlir::OpPassManager &pm, const PipelineOptions &options);

/// Upstream's dialects and extensions, and Heddle's own.
void registerDialects(mlir::DialectRegistry &registry);

/// Heddle's passes and pipelines, by name.
void registerPasses();

} // namespace heddle

#endif // HEDDLE_DRIVER_PIPELINE_H
