// The heddle command.

#include "Flags.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;
using namespace heddle;

static ExitStatus toStatus(LogicalResult result) {
  return succeeded(result) ? Success : Failure;
}

static ExitStatus dispatch(CommandLine &line) {
  if (line.devices)
    return toStatus(listDevices());
  if (line.upgrade)
    return toStatus(upgradeProgram(line.file, line.section));
  if (std::string misuse = line.findMisuse(); !misuse.empty()) {
    (void)reportError(misuse);
    return WrongUsage;
  }
  if (line.completion) {
    printCompletion(line, outs());
    return Success;
  }
  if (line.build)
    return buildProgram(line.file, line.getBuildOptions());
  return line.check ? checkProgram(line.file, line.getRunOptions(),
                                   {line.format, line.output})
                    : toStatus(runProgram(line.file, line.getRunOptions()));
}

/// Faults of the program itself are the runtime's to report. A stack overflow
/// is caught only on the calling thread.
static void reportOwnCrashes() {
  constexpr unsigned kStackTraceSeconds = 5;
  // As under nohup, or in the background. LLVM would handle them all the same.
  SmallVector<int> ignored;
  for (int signal : {SIGHUP, SIGINT})
    if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0 &&
                                   action.sa_handler == SIG_IGN)
      ignored.push_back(signal);
  sys::AddSignalHandler(
      [](void *) {
        if (hasRunProgram()) {
          (void)reportError("the program wrote to memory that is not its own");
          std::_Exit(Failure);
        }
        (void)reportError(kInternalError);
        // The stack may be too damaged to walk, or malloc's lock held.
        for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGALRM})
          std::signal(signal, [](int) { std::_Exit(Failure); });
        alarm(kStackTraceSeconds);
        sys::PrintStackTrace(errs());
        std::_Exit(Failure);
      },
      nullptr);
  // LLVM first removes the files that are half written.
  sys::SetInterruptFunction([] {
    errs() << "heddle: error: interrupted\n";
    std::_Exit(Failure);
  });
  for (int signal : ignored)
    std::signal(signal, SIG_IGN);
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    (void)reportError("out of memory");
    std::_Exit(Failure);
  });
  install_out_of_memory_new_handler();
  // A write that fails is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int heddle::runCommand(int argc, const char *const *argv) {
  // LLVM has a flag of this name for itself.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("print-after"))
    taken->removeArgument();
  CommandLine line;
  for (cl::SubCommand *command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions(line.category, *command);
  cl::SetVersionPrinter([](raw_ostream &out) {
    out << "heddle " HEDDLE_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Runs MLIR GPU programs on any machine\n", &errs()))
    return WrongUsage;
  if (!line.run && !line.check && !line.build && !line.upgrade &&
      !line.devices && !line.completion) {
    (void)reportError(
        "expected a command: run, check, build, upgrade or devices");
    return WrongUsage;
  }

  ExitStatus status = Failure;
  runOnLargeStack([&] {
    reportOwnCrashes();
    status = dispatch(line);
  });

  outs().flush();
  if (std::error_code error = outs().error()) {
    outs().clear_error();
    status =
        toStatus(reportError("cannot write the output: " + error.message()));
  }
  return status;
}
