// The commands: each reads, compiles or runs a program.

#include "heddle/Driver/Driver.h"
#include "Diagnostics.h"
#include "EntryCall.h"
#include "Loader.h"
#include "Profile.h"
#include "Report.h"
#include "heddle/Runtime/Abi.h"

#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace heddle;

/// The text of the program, once it has started.
static llvm::SourceMgr *running;

bool heddle::hasRunProgram() { return running; }

static void execute(const abi::Function &entry, EntryCall &call,
                    Loader &loader) {
  running = &loader.sources;
  auto body = [&] {
    call.run();
    loader.libraries.finish();
  };
  heddleRunMain([](void *run) { (*static_cast<decltype(body) *>(run))(); },
                &body, entry.where,
                [](const char *where) { showSource(*running, where); });
}

static LogicalResult run(StringRef path, const RunOptions &options,
                         Loader &loader) {
  Profile profile(/*keepsTrace=*/!options.tracePath.empty());
  llvm::SourceMgr &sources = loader.sources;
  if (failed(report(loadProgram(path, sources, options.section))))
    return failure();
  std::optional<LinkedProgram> program =
      loader.load(options, options.profile ? &profile : nullptr);
  if (!program)
    return failure();
  const abi::Function &entry = *program->functions->first;
  EntryCall call(entry, options.values);
  if (llvm::Error error = call.prepare()) {
    printMessage(sources, entry.where, "error", toString(std::move(error)));
    return failure();
  }

  if (options.profile)
    profile.watchLaunches();
  execute(entry, call, loader);
  if (failed(report(call.conclude())))
    return failure();
  if (options.profile)
    profile.print(sources);
  return options.tracePath.empty()
             ? success()
             : report(profile.writeTrace(options.tracePath));
}

LogicalResult heddle::runProgram(StringRef path, const RunOptions &options) {
  Loader loader;
  return run(path, options, loader);
}

ExitStatus heddle::checkProgram(StringRef path, RunOptions options,
                                const ReportOptions &output) {
  if (llvm::sys::fs::equivalent(path, output.path)) {
    (void)reportError("-o names the program itself");
    return WrongUsage;
  }
  // The run may end in a failure, or in a call of `exit`.
  static std::function<ExitStatus(bool hasEnded)> conclude;
  Loader loader;
  conclude = [&](bool hasEnded) {
    std::vector<Finding> findings = collectFindings();
    if (failed(report(writeReport(findings, hasEnded, output, loader.sources))))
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
  bool hasEnded = succeeded(run(path, options, loader));
  return std::exchange(conclude, nullptr)(hasEnded);
}

LogicalResult heddle::upgradeProgram(StringRef path, unsigned section) {
  llvm::SourceMgr sources;
  if (failed(report(loadProgram(path, sources, section))))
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
