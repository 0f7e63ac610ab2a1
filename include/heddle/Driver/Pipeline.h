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

/// On a builtin.module, which ends up in the LLVM dialect. `instructions` is as
/// in Machine.
void buildCpuPipeline(mlir::OpPassManager &pm, Engine engine,
                      const std::string &instructions);

/// Upstream's dialects and extensions, and Heddle's own.
void registerDialects(mlir::DialectRegistry &registry);

/// Heddle's passes and pipelines, by name.
void registerPasses();

} // namespace heddle

#endif // HEDDLE_DRIVER_PIPELINE_H
