// The commands: each reads, compiles or runs a program.

#include "heddle/Driver/Driver.h"
#include "Compiler.h"
#include "Devices.h"
#include "Diagnostics.h"
#include "Libraries.h"
#include "Profile.h"
#include "Report.h"
#include "heddle/Runtime/Abi.h"

#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace heddle;

/// Compiles for the target that the options name, or for the best one that can
/// run the program.
static std::optional<CompiledProgram> compileForTarget(llvm::SourceMgr &sources,
                                                       RunOptions options,
                                                       const Machine &machine,
                                                       Libraries &libraries,
                                                       Profile *profile) {
  PipelineOptions &pipeline = options.pipeline;
  pipeline.instructions = machine.instructions;
  auto compile = [&](const RunOptions &chosen) {
    return loadOrCompile(sources, chosen, machine, libraries, profile);
  };
  auto compileFor = [&](const Gpu &gpu) {
    RunOptions onGpu = options;
    onGpu.pipeline.backend = gpu.backend;
    onGpu.pipeline.arch = gpu.arch;
    onGpu.pipeline.isCautious = !options.target;
    return compile(onGpu);
  };
  if (pipeline.delivery == Delivery::Emulated || options.target == Backend::Cpu)
    return compile(options);
  if (options.target) {
    llvm::Expected<Gpu> gpu = Gpu::find(*options.target);
    if (gpu)
      return compileFor(*gpu);
    (void)reportError("cannot use " + getApiName(*options.target) + ": " +
                      toString(gpu.takeError()));
    return std::nullopt;
  }
  for (Backend backend : kGpuBackends) {
    std::optional<Gpu> gpu = Gpu::findHardware(backend);
    if (std::optional<CompiledProgram> program =
            gpu ? compileFor(*gpu) : std::nullopt;
        program && !errorToBool(gpu->prove(machine)))
      return program;
  }
  return compile(options);
}

/// The text of the program, once it has started.
static llvm::SourceMgr *running;

bool heddle::hasRunProgram() { return running; }

static void execute(EntryFunction start, const std::string &entry,
                    Libraries &libraries, llvm::SourceMgr &sources) {
  running = &sources;
  auto body = [&] {
    start(nullptr);
    libraries.finish();
  };
  heddleRunMain([](void *run) { (*static_cast<decltype(body) *>(run))(); },
                &body, entry.c_str(),
                [](const char *where) { showSource(*running, where); });
}

static LogicalResult run(StringRef path, const RunOptions &options,
                         llvm::SourceMgr &sources) {
  Profile profile(/*keepsTrace=*/!options.tracePath.empty());
  Libraries libraries;
  Machine machine;
  if (failed(report(loadProgram(path, sources))) ||
      failed(report(libraries.load(options.sharedLibraries))) ||
      failed(report(Machine::detect().moveInto(machine))) ||
      failed(report(machine.verifyDataLayout(options.dataLayout))))
    return failure();
  std::optional<CompiledProgram> program =
      compileForTarget(sources, options, machine, libraries,
                       options.profile ? &profile : nullptr);
  EntryFunction start = nullptr;
  if (!program || failed(report(link(*program, libraries).moveInto(start))))
    return failure();

  if (options.profile)
    profile.watchLaunches();
  execute(start, program->entry, libraries, sources);
  if (options.profile)
    profile.print(sources);
  return options.tracePath.empty()
             ? success()
             : report(profile.writeTrace(options.tracePath));
}

LogicalResult heddle::runProgram(StringRef path, const RunOptions &options) {
  llvm::SourceMgr sources;
  return run(path, options, sources);
}

ExitStatus heddle::checkProgram(StringRef path, RunOptions options,
                                const ReportOptions &output) {
  if (llvm::sys::fs::equivalent(path, output.path)) {
    (void)reportError("-o names the program itself");
    return WrongUsage;
  }
  // The run may end in a failure, or in a call of `exit`.
  static std::function<ExitStatus(bool hasEnded)> conclude;
  llvm::SourceMgr sources;
  conclude = [&](bool hasEnded) {
    std::vector<Finding> findings = collectFindings();
    if (failed(report(writeReport(findings, hasEnded, output, sources))))
      return Failure;
    return !findings.empty() ? FaultsFound : hasEnded ? Success : Failure;
  };
  heddleListenToFailure([]() -> int { return conclude(false); });
  std::atexit([] {
    if (!conclude)
      return;
    std::fflush(stdout);
    if (ExitStatus status = conclude(true))
      std::_Exit(status);
  });
  options.pipeline.check = true;
  bool hasEnded = succeeded(run(path, options, sources));
  return std::exchange(conclude, nullptr)(hasEnded);
}

LogicalResult heddle::upgradeProgram(StringRef path) {
  llvm::SourceMgr sources;
  if (failed(report(loadProgram(path, sources))))
    return failure();
  Compiler compiler(sources);
  std::optional<Program> program = compiler.parse();
  if (!program)
    return failure();
  if (program->text.empty())
    program->module->print(llvm::outs());
  else
    llvm::outs() << program->text;
  return success();
}
