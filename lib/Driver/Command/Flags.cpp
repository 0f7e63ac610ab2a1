// Checks the flags of the heddle command, and turns them into options.

#include "Flags.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace heddle;

/// Those that are named, or else those of --arch. Empty for `auto`.
static std::vector<Backend> getBuildTargets(const CommandLine &line) {
  SetVector<Backend> targets;
  for (Target target : line.targets)
    if (target != Target::Auto)
      targets.insert(static_cast<Backend>(target));
  if (line.targets.empty())
    targets.insert_range(map_range(line.archs, getTargetOfArch));
  if (line.targets.empty() && targets.empty())
    return {Backend::Cpu};
  return {targets.begin(), targets.end()};
}

static std::optional<Backend> getTarget(const CommandLine &line) {
  if (std::vector<Backend> all = getBuildTargets(line);
      !all.empty() && (line.build || !line.targets.empty()))
    return all.front();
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
  return line.archs.empty()
             ? getDefaultArch(getTarget(line).value_or(Backend::Cpu))
             : join(line.archs, ",");
}

/// What each target can write of its kernels alone, with its default first.
static std::pair<std::vector<Artifact>, StringRef>
getArtifacts(Backend target) {
  using enum Artifact;
  switch (target) {
  case Backend::Cpu:
    return {{Llvm}, "--target cpu takes --emit llvm"};
  case Backend::Cuda:
    return {{Ptx, Cubin, Llvm}, "--target cuda takes --emit ptx, cubin, llvm"};
  case Backend::Hip:
    return {{Hsaco, Llvm}, "--target hip takes --emit hsaco, llvm"};
  case Backend::Vulkan:
    return {{Spirv}, "--target vulkan takes --emit spirv"};
  }
  llvm_unreachable("unknown target");
}

static Artifact getArtifact(const CommandLine &line) {
  std::vector<Backend> targets = getBuildTargets(line);
  if (line.artifact.getNumOccurrences())
    return line.artifact;
  return targets.size() != 1 || targets.front() == Backend::Cpu
             ? Artifact::Executable
             : getArtifacts(targets.front()).first.front();
}

static std::string findBuildMisuse(const CommandLine &line) {
  BuildOptions options = line.getBuildOptions();
  if (line.output.empty())
    return "build needs -o FILE, or -o - for standard output";
  if (line.entry.getNumOccurrences() &&
      options.artifact != Artifact::Executable)
    return "-e is for --emit exe";
  if (!options.isLinked()) {
    if (options.targets.size() != 1)
      return "only --emit exe, shared and object take several targets";
    if (auto [artifacts, advice] = getArtifacts(*options.target);
        options.artifact != Artifact::HostLlvm &&
        !is_contained(artifacts, options.artifact))
      return advice.str() + ", host-llvm, exe, shared or object";
    return options.pipeline.arch.empty()
               ? ""
               : toString(verifyArch(*options.target, options.pipeline.arch));
  }
  for (const std::string &arch : line.archs) {
    Backend target = getTargetOfArch(arch);
    if (Error error = verifyArch(target, arch))
      return toString(std::move(error));
    if (!options.targets.empty() && !is_contained(options.targets, target))
      return "--arch " + arch + " is for --target " +
             getTargetName(target).str();
  }
  return "";
}

static std::string findMisuse(const CommandLine &line) {
  if (line.targets.size() > 1 &&
      (!line.build || is_contained(line.targets, Target::Auto)))
    return "only build takes several targets, and auto is not one of them";
  if (line.completion && !is_contained({"bash", "zsh", "fish"}, line.shell))
    return "there is completion for bash, zsh and fish";
  if (!line.printAfter.empty() && !is_contained(kStages, line.printAfter))
    return "--print-after takes one of " + join(kStages, ", ");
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
                       .optLevel = line.optLevel,
                       .printAfter = line.printAfter},
          .dataLayout = line.dataLayout,
          .sharedLibraries = {line.sharedLibraries.begin(),
                              line.sharedLibraries.end()},
          .section = line.section};
}

std::string CommandLine::findMisuse() const { return ::findMisuse(*this); }

RunOptions CommandLine::getRunOptions() const {
  return {
      getCompileOptions(*this),
      {.entry = entry, .entryResult = entryResult},
      {{arguments.begin(), arguments.end()},
       seed.getNumOccurrences() ? std::optional(seed.getValue()) : std::nullopt,
       printArguments,
       savePath},
      profile.getNumOccurrences() > 0,
      profile};
}

BuildOptions CommandLine::getBuildOptions() const {
  return {
      getCompileOptions(*this), getArtifact(*this),           output,
      getBuildTargets(*this),   {archs.begin(), archs.end()}, {.entry = entry}};
}
