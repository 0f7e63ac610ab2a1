// The heddle command.

#include "heddle/Driver/Driver.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;
using namespace heddle;

namespace {
enum class Target : uint8_t { Auto, Cpu, Cuda, Hip, Vulkan };
enum class IndexWidth : uint8_t { Auto, Narrow, Wide };

struct CommandLine {
  cl::OptionCategory category{"Options"};
  cl::SubCommand run{"run", "Run a program"};
  cl::SubCommand check{"check", "Run a program, and report its faults"};
  cl::SubCommand upgrade{"upgrade", "Print a program in today's spelling"};
  cl::SubCommand devices{"devices", "List what programs can run on"};

  cl::SubCommandGroup running{&run, &check};

  cl::opt<std::string> file{cl::Positional,   cl::Required,
                            cl::desc("FILE"), cl::sub(running),
                            cl::sub(upgrade), cl::cat(category)};
  cl::opt<Target> target{
      "target", cl::desc("Where kernels run"), cl::sub(running),
      cl::cat(category),
      cl::values(clEnumValN(Target::Auto, "auto", "The best that is there"),
                 clEnumValN(Target::Cpu, "cpu", "This machine's cores"),
                 clEnumValN(Target::Cuda, "cuda", "Not yet available"),
                 clEnumValN(Target::Hip, "hip", "Not yet available"),
                 clEnumValN(Target::Vulkan, "vulkan", "Not yet available"))};
  cl::opt<Engine> engine{
      "engine", cl::desc("Use this CPU engine for every kernel"), cl::sub(run),
      cl::cat(category),
      cl::values(
          clEnumValN(Engine::Vector, "vector", "Threads as SIMD lanes"),
          clEnumValN(Engine::Reference, "reference", "Threads as fibers"))};
  cl::opt<std::string> entry{"e",
                             cl::desc("The function to run (default: main)"),
                             cl::value_desc("name"),
                             cl::init("main"),
                             cl::sub(running),
                             cl::cat(category)};
  cl::opt<std::string> entryResult{
      "entry-point-result", cl::desc("The type that it must return, or void"),
      cl::value_desc("type"), cl::sub(running), cl::cat(category)};
  cl::list<std::string> sharedLibraries{
      "shared-libs",
      cl::desc("Libraries that define external functions"),
      cl::value_desc("a,b"),
      cl::CommaSeparated,
      cl::sub(running),
      cl::cat(category)};
  cl::opt<std::string> profile{
      "profile",
      cl::desc("Say where the time went; with =FILE, write a trace"),
      cl::value_desc("file"),
      cl::ValueOptional,
      cl::sub(run),
      cl::cat(category)};
  cl::opt<IndexWidth> indexWidth{
      "index-bitwidth", cl::desc("The width that each index must fit"),
      cl::sub(check), cl::cat(category),
      cl::values(clEnumValN(IndexWidth::Auto, "auto", "Whatever it needs"),
                 clEnumValN(IndexWidth::Narrow, "32", "32 bits"),
                 clEnumValN(IndexWidth::Wide, "64", "64 bits"))};
  cl::opt<ReportOptions::Format> format{
      "format", cl::desc("The form of the report"), cl::sub(check),
      cl::cat(category),
      cl::values(clEnumValN(ReportOptions::Text, "text", "For people"),
                 clEnumValN(ReportOptions::Json, "json", "For scripts"),
                 clEnumValN(ReportOptions::Sarif, "sarif",
                            "SARIF 2.1.0, for CI and editors"))};
  cl::opt<std::string> output{"o", cl::desc("Write the report to this file"),
                              cl::value_desc("file"), cl::sub(check),
                              cl::cat(category)};
  cl::opt<CodeGenOptLevel> optLevel{
      cl::desc("Optimisation level"), cl::init(CodeGenOptLevel::Aggressive),
      cl::sub(running), cl::cat(category),
      cl::values(
          clEnumValN(CodeGenOptLevel::None, "O0", "None"),
          clEnumValN(CodeGenOptLevel::Less, "O1", "Some"),
          clEnumValN(CodeGenOptLevel::Default, "O2", "Most"),
          clEnumValN(CodeGenOptLevel::Aggressive, "O3", "All (default)"))};
};
} // namespace

static ExitStatus toStatus(LogicalResult result) {
  return succeeded(result) ? Success : Failure;
}

static ExitStatus dispatch(const CommandLine &line) {
  if (line.devices)
    return toStatus(listDevices());
  if (line.upgrade)
    return toStatus(upgradeProgram(line.file));
  if (line.target != Target::Auto && line.target != Target::Cpu)
    return toStatus(reportError(kNoGpuTargets));
  RunOptions options = {.entry = line.entry,
                        .entryResult = line.entryResult,
                        .sharedLibraries = {line.sharedLibraries.begin(),
                                            line.sharedLibraries.end()},
                        .engine = line.engine,
                        .optLevel = line.optLevel,
                        .profile = line.profile.getNumOccurrences() > 0,
                        .tracePath = line.profile,
                        .hasNarrowIndex =
                            line.indexWidth == IndexWidth::Narrow};
  return line.check
             ? checkProgram(line.file, options, {line.format, line.output})
             : toStatus(runProgram(line.file, options));
}

/// Faults of the program itself are the runtime's to report. A stack overflow
/// is caught only on the calling thread.
static void reportOwnCrashes() {
  constexpr unsigned kStackTraceSeconds = 5;
  sys::AddSignalHandler(
      [](void *) {
        if (hasRunProgram()) {
          (void)reportError("the program wrote to memory that is not its own");
          std::_Exit(Failure);
        }
        (void)reportError("internal error: this is a bug in Heddle or in MLIR");
        // The stack may be too damaged to walk, or malloc's lock held.
        for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGALRM})
          std::signal(signal, [](int) { std::_Exit(Failure); });
        alarm(kStackTraceSeconds);
        sys::PrintStackTrace(errs());
        std::_Exit(Failure);
      },
      nullptr);
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    (void)reportError("out of memory");
    std::_Exit(Failure);
  });
  install_out_of_memory_new_handler();
  // A write that fails is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv) {
  CommandLine line;
  for (cl::SubCommand *command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions(line.category, *command);
  cl::SetVersionPrinter([](raw_ostream &out) {
    out << "heddle " HEDDLE_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Runs MLIR GPU programs on any machine\n", &errs()))
    return WrongUsage;
  if (!line.run && !line.check && !line.upgrade && !line.devices) {
    (void)reportError("expected a command: run, check, upgrade or devices");
    return WrongUsage;
  }

  // Compilers recurse over nested regions and long chains of values.
  constexpr unsigned kStackBytes = 256U << 20;
  ExitStatus status = Failure;
  thread(std::optional(kStackBytes), [&] {
    reportOwnCrashes();
    status = dispatch(line);
  }).join();

  outs().flush();
  if (std::error_code error = outs().error()) {
    outs().clear_error();
    status =
        toStatus(reportError("cannot write the output: " + error.message()));
  }
  return status;
}
