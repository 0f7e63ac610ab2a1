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
enum class Target : uint8_t { Cpu, Cuda, Hip, Vulkan, Auto };
static_assert(std::to_underlying(Target::Vulkan) ==
              std::to_underlying(Backend::Vulkan));

struct CommandLine {
  cl::OptionCategory category{"Options"};
  cl::SubCommand run{"run", "Run a program"};
  cl::SubCommand check{"check", "Run a program, and report its faults"};
  cl::SubCommand build{"build", "Compile a program to a file"};
  cl::SubCommand upgrade{"upgrade", "Print a program in today's spelling"};
  cl::SubCommand devices{"devices", "List what programs can run on"};

  cl::SubCommandGroup running{&run, &check};
  cl::SubCommandGroup compiling{&run, &check, &build};
  cl::SubCommandGroup lowering{&run, &build};

  cl::opt<std::string> file{cl::Positional,   cl::Required,
                            cl::desc("FILE"), cl::sub(compiling),
                            cl::sub(upgrade), cl::cat(category)};
  cl::opt<Target> target{
      "target",
      cl::desc("Where kernels run"),
      cl::init(Target::Auto),
      cl::sub(compiling),
      cl::cat(category),
      cl::values(
          clEnumValN(Target::Auto, "auto", "The best that is there"),
          clEnumValN(Target::Cpu, "cpu", "This machine's cores"),
          clEnumValN(Target::Cuda, "cuda", "An NVIDIA GPU"),
          clEnumValN(Target::Hip, "hip", "An AMD GPU"),
          clEnumValN(Target::Vulkan, "vulkan", "Any device with Vulkan 1.3"))};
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
      cl::sub(compiling),
      cl::cat(category)};
  cl::opt<std::string> profile{
      "profile",
      cl::desc("Say where the time went; with =FILE, write a trace"),
      cl::value_desc("file"),
      cl::ValueOptional,
      cl::sub(run),
      cl::cat(category)};
  cl::opt<IndexWidth> indexWidth{
      "index-bitwidth", cl::desc("The width of the indices in kernels"),
      cl::sub(compiling), cl::cat(category),
      cl::values(
          clEnumValN(IndexWidth::Auto, "auto", "Narrow where that is safe"),
          clEnumValN(IndexWidth::Narrow, "32", "32 bits, which each must fit"),
          clEnumValN(IndexWidth::Wide, "64", "64 bits"))};
  cl::opt<bool> offload{"offload", cl::desc("Turn loop nests into launches"),
                        cl::sub(compiling), cl::cat(category)};
  cl::list<unsigned> tile{
      "tile",
      cl::desc("With --offload: the points of a block, outermost loop first"),
      cl::value_desc("n,n"),
      cl::CommaSeparated,
      cl::sub(compiling),
      cl::cat(category)};
  cl::opt<std::string> emulated{
      "as", cl::desc("Emulate this GPU's code on the CPU"),
      cl::value_desc("arch"), cl::sub(run), cl::cat(category)};
  cl::opt<unsigned> subgroupSize{
      "subgroup-size",
      cl::desc("The lanes of a subgroup on the CPU (default: 32)"),
      cl::value_desc("n"),
      cl::init(abi::kSubgroupSize),
      cl::sub(run),
      cl::cat(category)};
  cl::opt<std::string> arch{"arch",
                            cl::desc("The GPU's architecture (default: sm_75 "
                                     "or gfx942), or a Vulkan device's traits"),
                            cl::value_desc("arch"), cl::sub(build),
                            cl::cat(category)};
  cl::opt<Artifact> artifact{
      "emit", cl::desc("What to write"), cl::sub(build), cl::cat(category),
      cl::values(clEnumValN(Artifact::Ptx, "ptx",
                            "The kernels, as PTX (default for cuda)"),
                 clEnumValN(Artifact::Cubin, "cubin",
                            "The kernels, assembled by ptxas"),
                 clEnumValN(Artifact::Hsaco, "hsaco",
                            "The kernels, as a code object (default for hip)"),
                 clEnumValN(Artifact::Spirv, "spirv",
                            "The kernels, as SPIR-V (default for vulkan)"),
                 clEnumValN(Artifact::Llvm, "llvm",
                            "LLVM IR: a GPU's kernels, or all for the CPU"),
                 clEnumValN(Artifact::HostLlvm, "host-llvm",
                            "LLVM IR of the whole program"))};
  cl::opt<bool> barePointers{"bare-pointers",
                             cl::desc("Pass a static memref as one pointer"),
                             cl::sub(lowering), cl::cat(category)};
  cl::opt<bool> cWrappers{
      "c-wrappers", cl::desc("Give public functions an _mlir_ciface_ form"),
      cl::sub(lowering), cl::cat(category)};
  cl::opt<bool> alignedAlloc{
      "aligned-alloc", cl::desc("Allocate host memory with aligned_alloc"),
      cl::sub(lowering), cl::cat(category)};
  cl::opt<std::string> dataLayout{
      "data-layout", cl::desc("LLVM's data layout for the host"),
      cl::value_desc("layout"), cl::sub(lowering), cl::cat(category)};
  cl::opt<ReportOptions::Format> format{
      "format", cl::desc("The form of the report"), cl::sub(check),
      cl::cat(category),
      cl::values(clEnumValN(ReportOptions::Text, "text", "For people"),
                 clEnumValN(ReportOptions::Json, "json", "For scripts"),
                 clEnumValN(ReportOptions::Sarif, "sarif",
                            "SARIF 2.1.0, for CI and editors"))};
  cl::opt<std::string> output{
      "o",
      cl::desc("Write the report or the code to this file"),
      cl::value_desc("file"),
      cl::sub(check),
      cl::sub(build),
      cl::cat(category)};
  cl::opt<CodeGenOptLevel> optLevel{
      cl::desc("Optimisation level"), cl::init(CodeGenOptLevel::Aggressive),
      cl::sub(compiling), cl::cat(category),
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

static std::optional<Backend> getTarget(const CommandLine &line) {
  if (line.target != Target::Auto)
    return static_cast<Backend>(line.target.getValue());
  bool impliesCpu = line.check || line.engine != Engine::Auto ||
                    line.subgroupSize.getNumOccurrences();
  return impliesCpu ? std::optional(Backend::Cpu) : std::nullopt;
}

static Backend getEmulated(const CommandLine &line) {
  if (!line.emulated.getNumOccurrences())
    return Backend::Cpu;
  return line.emulated.starts_with("gfx") ? Backend::Hip : Backend::Cuda;
}

static std::string getArch(const CommandLine &line) {
  if (!line.build)
    return line.emulated;
  return line.arch.getNumOccurrences()
             ? line.arch.getValue()
             : getDefaultArch(getTarget(line).value_or(Backend::Cpu));
}

/// What each target can write besides the whole program, with its default
/// first.
static std::pair<std::vector<Artifact>, StringRef>
getArtifacts(Backend target) {
  using enum Artifact;
  switch (target) {
  case Backend::Cpu:
    return {{Llvm}, "--target cpu needs --emit llvm"};
  case Backend::Cuda:
    return {{Ptx, Cubin, Llvm},
            "--target cuda takes --emit ptx, cubin, llvm or host-llvm"};
  case Backend::Hip:
    return {{Hsaco, Llvm},
            "--target hip takes --emit hsaco, llvm or host-llvm"};
  case Backend::Vulkan:
    return {{Spirv}, "--target vulkan takes --emit spirv or host-llvm"};
  }
  llvm_unreachable("unknown target");
}

static Artifact getArtifact(const CommandLine &line) {
  Backend target = getTarget(line).value_or(Backend::Cpu);
  return line.artifact.getNumOccurrences() || target == Backend::Cpu
             ? line.artifact
             : getArtifacts(target).first.front();
}

static std::string findBuildMisuse(const CommandLine &line) {
  std::optional<Backend> target = getTarget(line);
  if (!target)
    return "build needs a --target";
  if (line.output.empty())
    return "build needs -o FILE, or -o - for standard output";
  if (auto [artifacts, advice] = getArtifacts(*target);
      getArtifact(line) != Artifact::HostLlvm &&
      !is_contained(artifacts, getArtifact(line)))
    return advice.str();
  if (target != Backend::Cpu)
    return toString(verifyArch(*target, getArch(line)));
  return line.arch.getNumOccurrences()
             ? "--arch is for a GPU; HEDDLE_CPU limits the CPU's instructions"
             : "";
}

/// Why the flags do not go together; empty if they do.
static std::string findMisuse(const CommandLine &line) {
  if (!line.tile.empty() && (!line.offload || is_contained(line.tile, 0)))
    return "--tile needs --offload, and sizes of at least 1";
  if (line.build)
    return findBuildMisuse(line);
  bool isEmulated = getEmulated(line) != Backend::Cpu;
  bool isOnGpu = getTarget(line).value_or(Backend::Cpu) != Backend::Cpu;
  if (!isPowerOf2_32(line.subgroupSize) ||
      line.subgroupSize > abi::kMaxSubgroupSize)
    return "--subgroup-size must be a power of two, up to 64";
  if (line.subgroupSize != abi::kSubgroupSize &&
      (isEmulated || isOnGpu || line.engine == Engine::Vector))
    return "--subgroup-size is for the CPU's reference engine";
  if (line.engine == Engine::Vector && isEmulated)
    return "--as runs on the reference engine";
  if (isEmulated)
    return toString(verifyArch(getEmulated(line), line.emulated));
  if (isOnGpu && line.check)
    return "check runs on the CPU, not on a GPU";
  if (isOnGpu && line.engine != Engine::Auto)
    return "--engine is for the CPU, not for a GPU";
  return "";
}

static CompileOptions getCompileOptions(const CommandLine &line) {
  return {.target = getTarget(line),
          .pipeline = {.backend = getEmulated(line),
                       .delivery = getEmulated(line) == Backend::Cpu
                                       ? Delivery::Launched
                                       : Delivery::Emulated,
                       .engine = line.subgroupSize == abi::kSubgroupSize
                                     ? line.engine
                                     : Engine::Reference,
                       .arch = getArch(line),
                       .subgroupSize = line.subgroupSize,
                       .indexWidth = line.indexWidth,
                       .offload = line.offload,
                       .tile = {line.tile.begin(), line.tile.end()},
                       .barePointers = line.barePointers,
                       .cWrappers = line.cWrappers,
                       .alignedAlloc = line.alignedAlloc,
                       .optLevel = line.optLevel},
          .dataLayout = line.dataLayout,
          .sharedLibraries = {line.sharedLibraries.begin(),
                              line.sharedLibraries.end()}};
}

static ExitStatus dispatch(const CommandLine &line) {
  if (line.devices)
    return toStatus(listDevices());
  if (line.upgrade)
    return toStatus(upgradeProgram(line.file));
  if (std::string misuse = findMisuse(line); !misuse.empty()) {
    (void)reportError(misuse);
    return WrongUsage;
  }
  if (line.build)
    return buildProgram(line.file, getCompileOptions(line), getArtifact(line),
                        line.output);
  RunOptions options = {getCompileOptions(line), line.entry, line.entryResult,
                        line.profile.getNumOccurrences() > 0, line.profile};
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
  if (!line.run && !line.check && !line.build && !line.upgrade &&
      !line.devices) {
    (void)reportError(
        "expected a command: run, check, build, upgrade or devices");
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
