// Compiles a whole program once for each kind of device that a file is to
// serve.

#include "Variants.h"
#include "CodeGen.h"
#include "Compiler.h"
#include "Devices.h"
#include "Diagnostics.h"
#include "Libraries.h"
#include "Tables.h"
#include "heddle/Targets/Vulkan/Passes.h"
#include "heddle/Targets/Vulkan/Traits.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

using namespace mlir;
using namespace heddle;

static std::vector<std::string> getDefaultArchs(Backend backend, bool hasCpu) {
  switch (backend) {
  case Backend::Cpu:
    return Machine::getLevels();
  case Backend::Cuda:
    return {"sm_90", "sm_80", "sm_75"};
  case Backend::Hip:
    return {"gfx942", "gfx90a", "gfx1100"};
  case Backend::Vulkan:
    std::vector<std::string> all = {"subgroup=32", "subgroup=64",
                                    "subgroup=16"};
    // A driver that runs on the CPU is slower than the CPU's own code.
    if (!hasCpu)
      all.emplace_back("subgroup=8,llvmpipe");
    return all;
  }
  llvm_unreachable("unknown target");
}

/// Those of --arch that are for `backend`, with the most demanding first.
static std::vector<std::string> getNamedArchs(Backend backend,
                                              ArrayRef<std::string> all) {
  std::vector<std::string> archs;
  llvm::copy_if(all, std::back_inserter(archs), [&](StringRef arch) {
    return getTargetOfArch(arch) == backend;
  });
  if (backend == Backend::Vulkan && !archs.empty())
    return {llvm::join(archs, ",")};
  llvm::sort(archs, [](StringRef lhs, StringRef rhs) {
    return lhs.compare_numeric(rhs) > 0;
  });
  return archs;
}

/// What the runtime tests the machine for.
static std::string getNeeds(const Variant &variant, const Machine &machine,
                            ModuleOp module) {
  if (variant.backend == Backend::Cpu)
    return llvm::StringSwitch<std::string>(machine.instructions)
        .Case("avx512f", "x86-64-v4")
        .Case("avx2", "x86-64-v3")
        .Default("");
  if (variant.backend != Backend::Vulkan)
    return variant.arch;
  VulkanTraits traits(variant.arch);
  return llvm::formatv("{},subgroup={},threads={},shared={}{}", variant.arch,
                       traits.subgroupSize, traits.maxThreads,
                       traits.maxSharedBytes, getVulkanNeeds(module));
}

static LogicalResult compile(Variant &variant, const llvm::MemoryBuffer &input,
                             const BuildOptions &build) {
  bool isCpu = variant.backend == Backend::Cpu;
  Machine machine;
  Libraries libraries(/*isForBuild=*/true);
  if (failed(report(
          Machine::get(isCpu ? variant.arch : Machine::getLevels().back())
              .moveInto(machine))) ||
      failed(report(libraries.load(build.sharedLibraries))))
    return failure();
  RunOptions options = {build, build.selection};
  options.target = options.pipeline.backend = variant.backend;
  options.pipeline.arch = isCpu ? "" : variant.arch;
  options.pipeline.instructions = machine.instructions;
  // Of several devices, none may give other results for its number of lanes.
  options.pipeline.isCautious =
      !isCpu && (build.targets.empty() ||
                 (build.targets.size() > 1 &&
                  options.pipeline.getSubgroupSize() != abi::kSubgroupSize));
  options.selection.isBuilt = true;
  if (build.artifact != Artifact::Executable)
    options.selection.kind = Selection::All;

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input), {});
  Compiler compiler(sources);
  std::optional<LoweredProgram> program =
      compiler.lowerProgram(options, libraries);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      program ? translateModuleToLLVMIR(*program->module, context) : nullptr;
  if (!module)
    return failure();
  addFunctionTable(*module, program->interface, variant.table);
  variant.imports = importSleef(*module);
  variant.libraries.assign(libraries.used.begin(), libraries.used.end());
  variant.object = generateCode(*module, machine, options.pipeline.optLevel);
  variant.arch = getNeeds(variant, machine, *program->module);
  variant.interface = std::move(program->interface);
  return success();
}

std::optional<std::vector<Variant>>
heddle::compileVariants(const llvm::MemoryBuffer &input,
                        const BuildOptions &options) {
  auto isNamed = [&](Backend backend) {
    return llvm::is_contained(options.targets, backend);
  };
  auto isWanted = [&](Backend backend) {
    return options.targets.empty() || isNamed(backend);
  };
  std::vector<Variant> variants;
  for (Backend backend :
       llvm::concat<const Backend>(kGpuBackends, ArrayRef{Backend::Cpu})) {
    std::vector<std::string> archs = getNamedArchs(backend, options.archs);
    if (archs.empty() && isWanted(backend))
      archs = getDefaultArchs(backend, isWanted(Backend::Cpu));
    for (const std::string &arch : archs)
      variants.push_back(
          {backend, arch,
           llvm::formatv("{}.{}", kTableSymbol, variants.size())});
  }

  std::vector<std::string> errors(variants.size());
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(heddleWorkerCount()));
  for (size_t i = 0; i < variants.size(); ++i) {
    pool.async([&, i] {
      BuildOptions own = options;
      // Once is enough.
      if (i > 0)
        own.pipeline.printAfter.clear();
      runOnLargeStack([&] {
        DiagnosticCapture capture;
        if (failed(compile(variants[i], input, own)))
          errors[i] = capture.text;
      });
    });
  }
  pool.wait();

  // Of a GPU's usual architectures, one is enough.
  for (auto [variant, error] : llvm::zip(variants, errors)) {
    Backend backend = variant.backend;
    bool isServed = llvm::any_of(variants, [&](const Variant &other) {
      return other.backend == backend && !other.object.empty();
    });
    if (variant.object.empty() &&
        (backend == Backend::Cpu || (isNamed(backend) && !isServed) ||
         !getNamedArchs(backend, options.archs).empty())) {
      getDiagnosticStream() << error;
      return std::nullopt;
    }
  }
  llvm::erase_if(variants,
                 [](const Variant &variant) { return variant.object.empty(); });
  if (variants.back().backend == Backend::Cpu)
    llvm::stable_sort(variants, [](const Variant &lhs, const Variant &rhs) {
      return rhs.backend == Backend::Cpu &&
             (lhs.backend != Backend::Cpu || lhs.arch > rhs.arch);
    });
  return variants;
}
