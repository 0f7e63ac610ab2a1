// The passes that take a program from the gpu dialect to LLVM.

#ifndef HEDDLE_DRIVER_PIPELINE_H
#define HEDDLE_DRIVER_PIPELINE_H

#include "heddle/Runtime/Abi.h"

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

#include <array>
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
/// For options.
llvm::cl::ValuesClass getIndexWidthNames();

/// What kernels are compiled for.
enum class Backend : uint8_t { Cpu, Cuda, Hip, Vulkan };

/// What becomes of a GPU's code.
enum class Delivery : uint8_t {
  /// The host launches it.
  Launched,
  /// The reference engine runs it, as NVVM or ROCDL.
  Emulated,
  /// Others will launch it. The host is dropped.
  Exported,
};

struct PipelineOptions {
  /// Differs wherever the options do.
  std::string getKey() const;
  int64_t getSubgroupSize() const;
  bool isLaunchedOnGpu() const {
    return backend != Backend::Cpu && delivery == Delivery::Launched;
  }
  bool isExported() const { return delivery == Delivery::Exported; }

  Backend backend = Backend::Cpu;
  Delivery delivery = Delivery::Launched;
  Engine engine = Engine::Auto;
  /// As in Machine.
  std::string instructions = {};
  /// Of a GPU, such as "sm_90", or a Vulkan device's traits.
  std::string arch = {};
  /// On the CPU. Only the reference engine takes another.
  int64_t subgroupSize = abi::kSubgroupSize;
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
  /// One of kStages, after which the IR goes to stderr; or empty.
  std::string printAfter = {};
};

/// In order.
inline constexpr std::array<llvm::StringLiteral, 7> kStages = {
    "input", "loops", "outline", "specialize", "device", "host", "llvm"};

/// "cpu", "cuda", "hip" or "vulkan".
llvm::StringRef getTargetName(Backend backend);
std::optional<Backend> findTarget(llvm::StringRef name);
/// The target that an architecture, or one of Vulkan's traits, is for.
Backend getTargetOfArch(llvm::StringRef arch);

/// Fails unless `arch` is one that `backend` takes.
llvm::Error verifyArch(Backend backend, llvm::StringRef arch);
std::string getDefaultArch(Backend backend);

/// On a builtin.module, which ends up in the LLVM dialect.
void buildPipeline(mlir::OpPassManager &pm, const PipelineOptions &options);

/// Upstream's dialects and extensions, and Heddle's own.
void registerDialects(mlir::DialectRegistry &registry);

/// Heddle's passes and pipelines, by name.
void registerPasses();

} // namespace heddle

#endif // HEDDLE_DRIVER_PIPELINE_H
