// heddle-lower: the whole pipeline as one pass, for stock mlir-opt and
// mlir-runner.

#include "Compiler.h"
#include "Devices.h"
#include "Libraries.h"
#include "Script.h"
#include "Stages.h"
#include "heddle/Support/CodeBuilder.h"

using namespace mlir;
using namespace heddle;

/// mlir-runner frees the code as soon as the entry returns.
static void finishBeforeReturning(ModuleOp module) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() && users.useEmpty(function))
      for (auto op : collect<func::ReturnOp>(function))
        CodeBuilder(op).call("heddleFinish", {});
}

namespace {
struct LowerPass : PassWrapper<LowerPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerPass)

  LowerPass() = default;
  LowerPass(const LowerPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "heddle-lower"; }
  StringRef getDescription() const override {
    return "Lower a whole program to the LLVM dialect, for "
           "libheddle_runtime.so";
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<HeddleDialect>();
    for (Backend backend :
         {Backend::Cpu, Backend::Cuda, Backend::Hip, Backend::Vulkan}) {
      OpPassManager pm(ModuleOp::getOperationName());
      buildPipeline(pm, {.backend = backend,
                         .instructions = "sse2",
                         .arch = getDefaultArch(backend),
                         .offload = true});
      pm.getDependentDialects(registry);
    }
  }

  llvm::Expected<PipelineOptions> getOptions() const {
    std::optional<Backend> backend = findTarget(target);
    if (!backend)
      return llvm::createStringError("unknown target '" + target +
                                     "'; expected cpu, cuda, hip or vulkan");
    bool isCpu = backend == Backend::Cpu;
    auto machine =
        Machine::get(isCpu && !arch.empty() ? arch.getValue() : "native");
    if (!machine)
      return machine.takeError();
    PipelineOptions options = {.backend = *backend,
                               .instructions = machine->instructions,
                               .arch = arch,
                               .indexWidth = indexWidth,
                               .offload = offload};
    if (!isCpu && arch.empty()) {
      std::optional<Gpu> gpu = expectedToOptional(Gpu::find(*backend));
      options.arch = gpu ? gpu->arch : getDefaultArch(*backend);
    }
    if (llvm::Error error =
            isCpu ? llvm::Error::success() : verifyArch(*backend, options.arch))
      return error;
    return options;
  }

  LogicalResult lower(ModuleOp module) {
    llvm::Expected<PipelineOptions> options = getOptions();
    if (!options)
      return emitError(module.getLoc(), toString(options.takeError()));
    Libraries libraries(/*isForBuild=*/true);
    cantFail(libraries.load({}));
    if (failed(applyScript(module)) ||
        failed(libraries.bindDeclarations(module, /*mayLinkLater=*/true)))
      return failure();
    finishBeforeReturning(module);
    PassManager pm(&getContext());
    pm.enableVerifier(false);
    buildPipeline(pm, takeDataLayout(module, *options));
    return pm.run(module);
  }

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  Option<std::string> target{*this, "target", llvm::cl::init("cpu"),
                             llvm::cl::desc("cpu, cuda, hip or vulkan")};
  Option<std::string> arch{
      *this, "arch",
      llvm::cl::desc("As for heddle build (default: this machine's)")};
  Option<bool> offload{*this, "offload",
                       llvm::cl::desc("Turn loop nests into launches")};
  Option<IndexWidth> indexWidth{
      *this, "index-bitwidth", llvm::cl::init(IndexWidth::Auto),
      llvm::cl::desc("The width of the indices in kernels"),
      getIndexWidthNames()};
};
} // namespace

void heddle::registerLowerPass() { PassRegistration<LowerPass>(); }
