// Compiles a program to a file.

#include "Compiler.h"
#include "Diagnostics.h"
#include "Libraries.h"
#include "Standalone.h"
#include "heddle/Support/Files.h"
#include "heddle/Targets/AMD/Passes.h"
#include "heddle/Targets/NVIDIA/CodeGen.h"
#include "heddle/Targets/NVIDIA/Toolkit.h"
#include "heddle/Targets/Vulkan/Passes.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace heddle;

static FailureOr<std::string> buildKernels(Compiler &compiler, ModuleOp module,
                                           const PipelineOptions &options,
                                           Artifact artifact) {
  if (failed(compiler.lower(module, options)))
    return failure();
  if (options.backend == Backend::Vulkan)
    return serializeSpirv(module);
  bool stopsAtLLVM = artifact == Artifact::Llvm;
  if (options.backend == Backend::Hip)
    return generateHsaco(getDeviceModule(module), {options.arch},
                         options.optLevel, stopsAtLLVM);
  Architecture arch(options.arch);
  std::optional<std::string> code =
      generatePtx(getDeviceModule(module), arch, options.optLevel, stopsAtLLVM);
  if (!code || (artifact == Artifact::Cubin &&
                failed(report(assemblePtx(*code, arch).moveInto(*code)))))
    return failure();
  return std::move(*code);
}

static FailureOr<std::string> buildWhole(Compiler &compiler, ModuleOp module,
                                         const CompileOptions &options,
                                         const Machine &machine) {
  Libraries libraries;
  if (failed(report(libraries.load(options.sharedLibraries))) ||
      failed(libraries.bindDeclarations(module, /*mayLinkLater=*/true)) ||
      failed(compiler.lower(module, options.pipeline)))
    return failure();
  std::unique_ptr<llvm::TargetMachine> target =
      machine.createTargetMachine(options.pipeline.optLevel);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context, "program");
  if (!translated)
    return failure();
  translated->setTargetTriple(target->getTargetTriple());
  translated->setDataLayout(options.dataLayout.empty()
                                ? target->createDataLayout()
                                : llvm::DataLayout(options.dataLayout));
  // Kernels for the CPU have this machine's instructions in them.
  for (llvm::Function &function : *translated)
    if (!function.isDeclaration() && options.target == Backend::Cpu)
      function.addFnAttr(
          machine.features.empty() ? "target-cpu" : "target-features",
          machine.features.empty() ? machine.cpu : machine.features);
  return llvm::to_string(*translated);
}

static LogicalResult build(StringRef path, BuildOptions options) {
  llvm::SourceMgr sources;
  Machine machine;
  if (failed(report(loadProgram(path, sources, options.section))) ||
      failed(report(Machine::get(options.target == Backend::Cpu &&
                                         !options.pipeline.arch.empty()
                                     ? options.pipeline.arch
                                     : "native")
                        .moveInto(machine))) ||
      failed(report(machine.verifyDataLayout(options.dataLayout))))
    return failure();
  if (options.isLinked())
    return buildStandalone(*sources.getMemoryBuffer(sources.getMainFileID()),
                           options);
  Artifact artifact = options.artifact;
  PipelineOptions &pipeline = options.pipeline;
  pipeline.instructions = machine.instructions;
  pipeline.backend = options.target.value_or(Backend::Cpu);
  if (pipeline.backend != Backend::Cpu && artifact != Artifact::HostLlvm)
    pipeline.delivery = Delivery::Exported;

  Compiler compiler(sources);
  std::optional<Program> program = compiler.parseAndTransform();
  if (!program)
    return failure();
  std::optional<std::string> contents =
      pipeline.isExported()
          ? buildKernels(compiler, *program->module, pipeline, artifact)
          : buildWhole(compiler, *program->module, options, machine);
  return contents ? report(writeFile(options.output, *contents)) : failure();
}

ExitStatus heddle::buildProgram(StringRef path, BuildOptions options) {
  if (llvm::sys::fs::equivalent(path, options.output)) {
    (void)reportError("-o names the program itself");
    return WrongUsage;
  }
  return succeeded(build(path, std::move(options))) ? Success : Failure;
}
