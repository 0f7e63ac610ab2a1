// The commands: each reads, compiles or runs a program.

#include "heddle/Driver/Driver.h"
#include "Cache.h"
#include "Compiler.h"
#include "Diagnostics.h"
#include "EntryPoint.h"
#include "Jit.h"
#include "Libraries.h"
#include "Profile.h"
#include "Report.h"
#include "heddle/Runtime/Abi.h"

#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace heddle;

LogicalResult heddle::reportError(const Twine &message) {
  llvm::errs() << "heddle: error: " << message << "\n";
  return failure();
}

static LogicalResult check(llvm::Error error) {
  return error ? reportError(llvm::toString(std::move(error))) : success();
}

static std::optional<CompiledProgram>
loadOrCompile(llvm::SourceMgr &sources, const RunOptions &options,
              const Machine &machine, Libraries &libraries, Profile *profile) {
  const llvm::MemoryBuffer &input =
      *sources.getMemoryBuffer(sources.getMainFileID());
  // The file's name is in the messages that the code can print.
  CacheEntry cached(
      {input.getBuffer(), input.getBufferIdentifier(), options.entry,
       options.entryResult, std::to_string(llvm::to_underlying(options.engine)),
       std::to_string(llvm::to_underlying(options.optLevel)),
       options.check ? "check" : "run", options.hasNarrowIndex ? "32" : "64",
       machine.cpu, machine.features, libraries.getIdentity()});
  // A profile tells of the compilation too.
  if (auto contents = profile ? std::nullopt : cached.load()) {
    std::string entry = contents->back();
    contents->pop_back();
    return CompiledProgram{entry, std::move(*contents)};
  }

  std::optional<CompiledProgram> compiled =
      Compiler(sources).compile(options, machine, libraries, profile);
  if (compiled) {
    std::vector<std::string> contents = compiled->objects;
    contents.push_back(compiled->entry);
    cached.store(contents);
  }
  return compiled;
}

/// The text of the program, once it has started.
static llvm::SourceMgr *running;

bool heddle::hasRunProgram() { return running; }

static void execute(void *start, const std::string &entry, Libraries &libraries,
                    llvm::SourceMgr &sources) {
  running = &sources;
  auto body = [&] {
    reinterpret_cast<void (*)(void *)>(start)(nullptr);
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
  if (failed(check(loadProgram(path, sources))) ||
      failed(check(libraries.load(options.sharedLibraries))) ||
      failed(check(Machine::detect().moveInto(machine))))
    return failure();
  std::optional<CompiledProgram> program =
      loadOrCompile(sources, options, machine, libraries,
                    options.profile ? &profile : nullptr);
  void *start = nullptr;
  if (!program ||
      failed(check(
          linkInProcess(program->objects, kStartSymbol, [&](StringRef name) {
            return libraries.find(name);
          }).moveInto(start))))
    return failure();

  if (options.profile)
    profile.watchLaunches();
  execute(start, program->entry, libraries, sources);
  if (options.profile)
    profile.print(sources);
  return options.tracePath.empty()
             ? success()
             : check(profile.writeTrace(options.tracePath));
}

LogicalResult heddle::runProgram(StringRef path, const RunOptions &options) {
  llvm::SourceMgr sources;
  return run(path, options, sources);
}

ExitStatus heddle::checkProgram(StringRef path, RunOptions options,
                                const ReportOptions &report) {
  if (llvm::sys::fs::equivalent(path, report.path)) {
    (void)reportError("-o names the program itself");
    return WrongUsage;
  }
  // The run may end in a failure, or in a call of `exit`.
  static std::function<ExitStatus(bool hasEnded)> conclude;
  llvm::SourceMgr sources;
  conclude = [&](bool hasEnded) {
    std::vector<Finding> findings = collectFindings();
    if (failed(check(writeReport(findings, hasEnded, report, sources))))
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
  options.check = true;
  bool hasEnded = succeeded(run(path, options, sources));
  return std::exchange(conclude, nullptr)(hasEnded);
}

LogicalResult heddle::upgradeProgram(StringRef path) {
  llvm::SourceMgr sources;
  if (failed(check(loadProgram(path, sources))))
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

LogicalResult heddle::listDevices() {
  Machine machine;
  if (failed(check(Machine::detect().moveInto(machine))))
    return failure();
  int64_t workers = heddleWorkerCount();
  llvm::outs() << "cpu     " << machine.cpu << ", " << machine.instructions
               << ", " << workers << (workers == 1 ? " worker" : " workers")
               << ", subgroups of " << abi::kSubgroupSize << "\n";
  for (StringRef name : {"cuda    ", "hip     ", "vulkan  "})
    llvm::outs() << name << "unavailable: " << kNoGpuTargets << "\n";
  return success();
}
