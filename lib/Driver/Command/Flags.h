// The flags of the heddle command.

#ifndef HEDDLE_DRIVER_COMMAND_FLAGS_H
#define HEDDLE_DRIVER_COMMAND_FLAGS_H

#include "heddle/Driver/Driver.h"

namespace heddle {

namespace cl = llvm::cl;

enum class Target : uint8_t { Cpu, Cuda, Hip, Vulkan, Auto };
static_assert(std::to_underlying(Target::Vulkan) ==
              std::to_underlying(Backend::Vulkan));

struct CommandLine {
  using Level = llvm::CodeGenOptLevel;

  /// Why the flags do not go together; empty if they do.
  std::string findMisuse() const;
  RunOptions getRunOptions() const;
  BuildOptions getBuildOptions() const;

  cl::OptionCategory category{"Options"};
  cl::SubCommand run{"run", "Run a program"};
  cl::SubCommand check{"check", "Run a program, and report its faults"};
  cl::SubCommand build{"build", "Compile a program to a file"};
  cl::SubCommand upgrade{"upgrade", "Print a program in today's spelling"};
  cl::SubCommand devices{"devices", "List what programs can run on"};
  cl::SubCommand completion{"completion", "Print a shell's completion script"};

  cl::SubCommandGroup running{&run, &check};
  cl::SubCommandGroup compiling{&run, &check, &build};
  cl::SubCommandGroup lowering{&run, &build};

  cl::opt<std::string> file{cl::Positional,   cl::Required,
                            cl::desc("FILE"), cl::sub(compiling),
                            cl::sub(upgrade), cl::cat(category)};
  cl::opt<std::string> shell{cl::Positional, cl::Required,
                             cl::desc("bash|zsh|fish"), cl::sub(completion),
                             cl::cat(category)};
  cl::opt<unsigned> section{
      "section",
      cl::desc("Take only this part of a file that `// -----` splits"),
      cl::value_desc("n"),
      cl::sub(compiling),
      cl::sub(upgrade),
      cl::cat(category)};
  cl::list<Target> targets{
      "target",
      cl::desc("Where kernels run; build can link several"),
      cl::CommaSeparated,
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
                             cl::sub(compiling),
                             cl::cat(category)};
  cl::opt<std::string> entryResult{
      "entry-point-result", cl::desc("The type that it must return, or void"),
      cl::value_desc("type"), cl::sub(running), cl::cat(category)};
  cl::list<std::string> arguments{
      "arg",
      cl::desc("Its next argument: FILE.npy, a list, a number or random, with "
               ":4x8 for a shape"),
      cl::value_desc("value"), cl::sub(running), cl::cat(category)};
  cl::opt<uint64_t> seed{
      "seed", cl::desc("Fill the other arguments with random numbers"),
      cl::value_desc("n"), cl::sub(running), cl::cat(category)};
  cl::opt<bool> printArguments{
      "print-args", cl::desc("Print the memref arguments after the run"),
      cl::sub(running), cl::cat(category)};
  cl::opt<std::string> savePath{
      "save", cl::desc("Save the results and memref arguments as .npy files"),
      cl::value_desc("folder"), cl::sub(running), cl::cat(category)};
  cl::opt<std::string> printAfter{
      "print-after", cl::desc("Print the IR after this stage"),
      cl::value_desc("stage"), cl::sub(compiling), cl::cat(category)};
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
      cl::sub(compiling), cl::cat(category), getIndexWidthNames()};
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
  cl::list<std::string> archs{
      "arch",
      cl::desc("The GPUs or CPUs to build for, or a Vulkan device's traits"),
      cl::value_desc("a,b"),
      cl::CommaSeparated,
      cl::sub(build),
      cl::cat(category)};
  cl::opt<Artifact> artifact{
      "emit", cl::desc("What to write"), cl::sub(build), cl::cat(category),
      cl::values(
          clEnumValN(
              Artifact::Executable, "exe",
              "An executable (default for cpu, and for several targets)"),
          clEnumValN(Artifact::Shared, "shared",
                     "A shared library, and its C header"),
          clEnumValN(Artifact::Object, "object",
                     "An object file, and its C header"),
          clEnumValN(Artifact::Ptx, "ptx",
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
  cl::opt<Level> optLevel{
      cl::desc("Optimisation level"), cl::init(Level::Aggressive),
      cl::sub(compiling), cl::cat(category),
      cl::values(clEnumValN(Level::None, "O0", "None"),
                 clEnumValN(Level::Less, "O1", "Some"),
                 clEnumValN(Level::Default, "O2", "Most"),
                 clEnumValN(Level::Aggressive, "O3", "All (default)"))};
};

/// Prints the script that completes the command's words in `line.shell`.
void printCompletion(CommandLine &line, llvm::raw_ostream &out);

} // namespace heddle

#endif // HEDDLE_DRIVER_COMMAND_FLAGS_H
