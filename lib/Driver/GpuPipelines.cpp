// The passes that take kernels to each kind of GPU.

#include "Stages.h"
#include "heddle/Driver/Machine.h"
#include "heddle/Host/Passes.h"
#include "heddle/Targets/AMD/Passes.h"
#include "heddle/Targets/CPU/Passes.h"
#include "heddle/Targets/GPU/Passes.h"
#include "heddle/Targets/NVIDIA/Architecture.h"
#include "heddle/Targets/NVIDIA/Passes.h"
#include "heddle/Targets/Vulkan/Passes.h"
#include "heddle/Transforms/Passes.h"

using namespace mlir;
using namespace heddle;

abi::Api heddle::getApi(Backend backend) {
  return backend == Backend::Cuda  ? abi::Api::Cuda
         : backend == Backend::Hip ? abi::Api::Hip
                                   : abi::Api::Vulkan;
}

llvm::Error heddle::verifyArch(Backend backend, StringRef arch) {
  if (backend == Backend::Cpu)
    return Machine::get(arch).takeError();
  if (backend == Backend::Cuda)
    return Architecture::parse(arch).takeError();
  return backend == Backend::Hip ? AmdArchitecture::verify(arch)
                                 : VulkanTraits::verify(arch);
}

Backend heddle::getTargetOfArch(StringRef arch) {
  if (arch.starts_with("sm_"))
    return Backend::Cuda;
  if (arch.starts_with("gfx"))
    return Backend::Hip;
  return arch.contains('=') || arch.starts_with("no-") ||
                 !errorToBool(VulkanTraits::verify(arch))
             ? Backend::Vulkan
             : Backend::Cpu;
}

int64_t PipelineOptions::getSubgroupSize() const {
  if (backend == Backend::Hip)
    return AmdArchitecture{arch}.getWaveSize();
  return backend == Backend::Vulkan ? VulkanTraits(arch).subgroupSize
                                    : subgroupSize;
}

static Convention getConvention(const PipelineOptions &options) {
  if (options.backend == Backend::Vulkan)
    return Convention::Compact;
  return options.barePointers ? Convention::BarePointers
                              : Convention::Descriptors;
}

/// Leaves exchanges, barriers, and the reductions that are `native`.
static void addCollectivePasses(OpPassManager &pm,
                                const PipelineOptions &options,
                                LowerCollectivesOptions native = {}) {
  pm.addPass(createPassHostGlobals());
  pm.addPass(createCheckGpuLimits(
      {options.backend == Backend::Cuda, options.isCautious}));
  native.subgroupSize = options.getSubgroupSize();
  native.strictBarriers =
      options.isCautious && options.backend != Backend::Cuda;
  onDevice(pm).addPass(createLowerCollectives(native));
  onDevice(pm).addPass(createLowerSubgroupOps({native.subgroupSize}));
}

/// Leaves one gpu.module.
static void addMemoryPasses(OpPassManager &pm, const PipelineOptions &options,
                            std::unique_ptr<Pass> lowerAtomics) {
  if (options.indexWidth != IndexWidth::Wide)
    pm.addPass(createNarrowIndices(
        {.force = options.indexWidth == IndexWidth::Narrow}));
  pm.addPass(std::move(lowerAtomics));
  onDevice(pm).addPass(createPlaceMemory());
  pm.addPass(createMergeKernels());
}

static void addHostPasses(OpPassManager &pm, const PipelineOptions &options) {
  if (options.isExported())
    return;
  addHostControlPasses(pm, options);
  pm.addPass(createLowerHostOps(
      {.forGpu = true, .convention = getConvention(options)}));
}

static void addNvidiaPasses(OpPassManager &pm, const PipelineOptions &options) {
  Architecture arch(options.arch);
  onDevice(pm).addPass(
      createLowerNvidiaMatrices({arch.name, options.isCautious}));
  pm.addPass(createCheckNvidiaLimits({arch.name}));
  addCollectivePasses(pm, options,
                      {.nativeIntegers = arch.hasRedux(),
                       .nativeExtrema = arch.hasFloatRedux()});
  onDevice(pm).addPass(createLowerWarpOps());
  addMemoryPasses(pm, options, createLowerNvidiaAtomics());
  onDevice(pm).addPass(
      createLowerNvidiaMessages({.limitOutput = options.isLaunchedOnGpu()}));
  pm.addPass(createLowerNvidiaMemory({arch.name}));
  addHostPasses(pm, options);
  pm.addPass(createEmitNvvmModule(
      {arch.name, getConvention(options), /*dropHost=*/options.isExported()}));
  addLLVMPasses(pm.nest<ModuleOp>(), createCallLibdevice(),
                /*alignedAlloc=*/false);
  endStage(pm, options, "device");
  if (options.delivery == Delivery::Launched)
    pm.addPass(
        createEmbedPtx({arch.name, static_cast<unsigned>(options.optLevel)}));
  if (options.delivery == Delivery::Emulated)
    pm.addPass(createEmulateNvvm());
}

static void addAmdPasses(OpPassManager &pm, const PipelineOptions &options) {
  onDevice(pm).addPass(createLowerAmdMatrices({options.arch}));
  onDevice(pm).addPass(createLowerMatrices({options.getSubgroupSize()}));
  addCollectivePasses(pm, options);
  onDevice(pm).addPass(createLowerWaveOps());
  addMemoryPasses(pm, options, createLowerAmdAtomics());
  onDevice(pm).addPass(createLowerAmdMessages());
  pm.addPass(createLowerAmdMemory({options.arch}));
  addHostPasses(pm, options);
  pm.addPass(createEmitRocdlModule(
      {getConvention(options), /*dropHost=*/options.isExported()}));
  addLLVMPasses(pm.nest<ModuleOp>(), createCallOcml(), /*alignedAlloc=*/false);
  endStage(pm, options, "device");
  if (options.delivery == Delivery::Launched)
    pm.addPass(createEmbedHsaco(
        {options.arch, static_cast<unsigned>(options.optLevel)}));
  if (options.delivery == Delivery::Emulated)
    pm.addPass(createEmulateRocdl());
}

static void addVulkanPasses(OpPassManager &pm, const PipelineOptions &options) {
  const std::string &traits = options.arch;
  pm.addPass(createPrepareForVulkan({traits}));
  onDevice(pm).addPass(createPrepareVulkanMatrices({traits}));
  addCollectivePasses(
      pm, options,
      {.nativeIntegers = !VulkanTraits(traits).lacks("subgroupArithmetic")});
  addMemoryPasses(pm, options, createLowerVulkanAtomics({traits}));
  pm.addPass(createLowerMath({"portable"}));
  onDevice(pm).addPass(createFlattenForVulkan());
  addHostPasses(pm, options);
  onDevice(pm).addPass(createLowerVulkanAbi({traits}));
  onDevice(pm).addPass(createExpandForVulkan({traits}));
  endStage(pm, options, "device");
  pm.addPass(createEmitSpirv({traits, /*dropHost=*/options.isExported()}));
}

void heddle::addGpuPasses(OpPassManager &pm, const PipelineOptions &options) {
  addFrontPasses(pm, options);
  if (options.isCautious && options.getSubgroupSize() != abi::kSubgroupSize)
    onDevice(pm).addPass(createRefuseLaneOps());
  // So that a shuffle's width is known, if it is too large.
  if (options.getSubgroupSize() < abi::kSubgroupSize)
    pm.addPass(
        createSpecializeKernels({.exportKernels = options.isExported()}));
  addSimplifyingPasses(pm, options);
  if (options.backend == Backend::Cuda)
    addNvidiaPasses(pm, options);
  else if (options.backend == Backend::Hip)
    addAmdPasses(pm, options);
  else
    addVulkanPasses(pm, options);
  if (options.isExported())
    return;
  // By now only the host has any.
  pm.addPass(createLowerAtomics());
  pm.addPass(createLowerMessages());
  if (options.delivery == Delivery::Emulated)
    pm.addPass(createLowerMath({options.instructions}));
}

namespace {
struct GpuPipelineOptions : PassPipelineOptions<GpuPipelineOptions> {
  Option<std::string> arch{*this, "arch"};
};
} // namespace

static void registerPipeline(StringRef name, StringRef description,
                             Backend backend) {
  PassPipelineRegistration<GpuPipelineOptions>(
      name, description,
      [=](OpPassManager &pm, const GpuPipelineOptions &options) {
        buildPipeline(pm,
                      {.backend = backend,
                       .delivery = Delivery::Exported,
                       .arch = options.arch.empty() ? getDefaultArch(backend)
                                                    : options.arch.getValue()});
      });
}

std::string heddle::getDefaultArch(Backend backend) {
  return backend == Backend::Cuda  ? "sm_75"
         : backend == Backend::Hip ? "gfx942"
                                   : "";
}

void heddle::registerGpuPipelines() {
  registerAMDPasses();
  heddle::registerGPUPasses();
  registerNVIDIAPasses();
  registerVulkanPasses();
  registerPipeline(
      "heddle-nvvm",
      "Lower a program's kernels to the NVVM dialect, and drop its host",
      Backend::Cuda);
  registerPipeline("heddle-rocdl", "The same, to the ROCDL dialect",
                   Backend::Hip);
  registerPipeline("heddle-spirv", "The same, to the SPIR-V dialect",
                   Backend::Vulkan);
}
