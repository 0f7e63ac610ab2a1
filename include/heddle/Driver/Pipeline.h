// The passes that take a program from the gpu dialect to LLVM.

#ifndef HEDDLE_DRIVER_PIPELINE_H
#define HEDDLE_DRIVER_PIPELINE_H

#include <cstdint>
#include <string>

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

struct PipelineOptions {
  Engine engine = Engine::Auto;
  /// As in Machine.
  std::string instructions;
  /// Sends events to the checker, from the reference engine.
  bool check = false;
  /// With `check`: reports indices that do not fit 32 bits.
  bool hasNarrowIndex = false;
};

/// On a builtin.module, which ends up in the LLVM dialect.
void buildCpuPipeline(mlir::OpPassManager &pm, const PipelineOptions &options);

/// Upstream's dialects and extensions, and Heddle's own.
void registerDialects(mlir::DialectRegistry &registry);

/// Heddle's passes and pipelines, by name.
void registerPasses();

} // namespace heddle

#endif // HEDDLE_DRIVER_PIPELINE_H
