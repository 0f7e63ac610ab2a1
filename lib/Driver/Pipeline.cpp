// The passes that take a program from the gpu dialect to LLVM.

#include "heddle/Driver/Pipeline.h"
#include "Stages.h"
#include "heddle/Check/Passes.h"
#include "heddle/Host/Passes.h"
#include "heddle/Loops/Passes.h"
#include "heddle/Targets/CPU/Passes.h"
#include "heddle/Targets/NVIDIA/Architecture.h"
#include "heddle/Targets/NVIDIA/Passes.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Async/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace heddle;

std::string PipelineOptions::getKey() const {
  return llvm::formatv(
      "{} {} {} {} {} {} {} {} {} {} {} {} {} {} {}",
      std::to_underlying(backend), std::to_underlying(delivery), subgroupSize,
      std::to_underlying(engine), instructions, arch, isCautious, check,
      std::to_underlying(indexWidth), barePointers, cWrappers, alignedAlloc,
      std::to_underlying(optLevel), offload,
      llvm::make_range(tile.begin(), tile.end()));
}

OpPassManager &heddle::onDevice(OpPassManager &pm) {
  return pm.nest<gpu::GPUModuleOp>();
}

llvm::cl::ValuesClass heddle::getIndexWidthNames() {
  return llvm::cl::values(
      clEnumValN(IndexWidth::Auto, "auto", "Narrow where that is safe"),
      clEnumValN(IndexWidth::Narrow, "32", "32 bits, which each must fit"),
      clEnumValN(IndexWidth::Wide, "64", "64 bits"));
}

static constexpr StringRef kTargetNames[] = {"cpu", "cuda", "hip", "vulkan"};

StringRef heddle::getTargetName(Backend backend) {
  return kTargetNames[std::to_underlying(backend)];
}

std::optional<Backend> heddle::findTarget(StringRef name) {
  const StringRef *found = llvm::find(kTargetNames, name);
  if (found == std::end(kTargetNames))
    return std::nullopt;
  return static_cast<Backend>(found - kTargetNames);
}

void heddle::endStage(OpPassManager &pm, const PipelineOptions &options,
                      StringRef stage) {
  if (options.printAfter == stage)
    pm.addPass(createPrintIRPass({stage.str()}));
}

static void addLoopPasses(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createBufferize());
  if (!options.offload)
    return;
  bool isCpu = options.backend == Backend::Cpu;
  pm.addPass(createOffload(
      {.capability = options.backend == Backend::Cuda
                         ? Architecture(options.arch).number
                         : 0,
       .vectorBits = isCpu ? getVectorBits(options.instructions) : 0,
       .tile = {options.tile.begin(), options.tile.end()},
       .registers = options.check}));
  if (!isCpu && !options.isExported())
    pm.addPass(createMirrorBuffers());
}

void heddle::addFrontPasses(OpPassManager &pm, const PipelineOptions &options) {
  endStage(pm, options, "input");
  pm.addPass(createCheckSizes());
  addLoopPasses(pm, options);
  endStage(pm, options, "loops");
  pm.addPass(createOutlineKernels(
      {.sinkViews = options.check, .exportKernels = options.isExported()}));
  pm.addPass(createCheckSupport());
  if (options.check)
    pm.addPass(createKeepReads());
  if (options.check && options.indexWidth == IndexWidth::Narrow)
    pm.addPass(createInstrumentIndices());
  pm.addPass(affine::createAffineExpandIndexOpsPass());
  pm.addPass(createLowerAffinePass());
  onDevice(pm).addPass(createStructureKernels());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createExpandCompoundOps({.keepCopies = options.check}));
  pm.addPass(createSCCPPass());
  pm.addPass(createLowerNvgpu());
  endStage(pm, options, "outline");
}

void heddle::addSimplifyingPasses(OpPassManager &pm,
                                  const PipelineOptions &options) {
  onDevice(pm).addPass(createLowerSubgroupOps({options.getSubgroupSize()}));
  pm.addPass(createSpecializeKernels({.exportKernels = options.isExported()}));
  if (options.check)
    pm.addPass(createInstrumentMatrices());
  endStage(pm, options, "specialize");
}

void heddle::addHostControlPasses(OpPassManager &pm,
                                  const PipelineOptions &options) {
  pm.addPass(createSetConventions({options.barePointers, options.cWrappers}));
  pm.addPass(createStructureHost());
  if (options.isLaunchedOnGpu())
    pm.addPass(createWatchHost({std::to_underlying(getApi(options.backend))}));
  pm.addPass(createAsyncFuncToAsyncRuntimePass());
  pm.addPass(createAsyncToAsyncRuntimePass());
}

static void addCpuKernelPasses(OpPassManager &pm,
                               const PipelineOptions &options) {
  addFrontPasses(pm, options);
  addSimplifyingPasses(pm, options);
  onDevice(pm).addPass(createLowerMatrices({options.subgroupSize}));
  if (options.indexWidth == IndexWidth::Narrow && !options.check)
    pm.addPass(createNarrowIndices({.force = true, .linearize = false}));
  onDevice(pm).addPass(createMarkPolling());
  onDevice(pm).addPass(createEmulateInstructions({options.check}));
  addHostControlPasses(pm, options);
  if (options.check)
    pm.addPass(createInstrument());
  onDevice(pm).addPass(createPlaceMemory());
  pm.addPass(createLowerAtomics());
  pm.addPass(createLowerMessages());
  if (options.engine != Engine::Reference && !options.check)
    onDevice(pm).addPass(
        createSelectEngine({options.engine == Engine::Vector,
                            getVectorBits(options.instructions)}));
  onDevice(pm).addPass(createLowerToFibers(
      {options.subgroupSize, /*strictBarriers=*/options.check}));
  pm.addPass(createLowerMath({options.instructions}));
  endStage(pm, options, "device");
}

void heddle::addLLVMPasses(OpPassManager &pm, std::unique_ptr<Pass> lowerMath,
                           bool alignedAlloc) {
  pm.addPass(createPrepareForLLVM());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(std::move(lowerMath));
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createAsyncRuntimeRefCountingPass());
  pm.addPass(createAsyncRuntimeRefCountingOptPass());
  pm.addPass(createConvertAsyncToLLVMPass());
  pm.addPass(createConvertVectorToLLVMPass());
  if (alignedAlloc)
    pm.addPass(
        createFinalizeMemRefToLLVMConversionPass({.useAlignedAlloc = true}));
  // Not NVVM, some of whose ops would become assembly that nothing can emulate.
  pm.addPass(createConvertToLLVMPass(
      {.filterDialects = {"arith", "cf", "complex", "func", "index", "math",
                          "memref", "ub", "vector"}}));
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createFinalizeLLVM());
}

void heddle::buildPipeline(OpPassManager &pm, const PipelineOptions &options) {
  if (options.backend == Backend::Cpu) {
    addCpuKernelPasses(pm, options);
    pm.addPass(createLowerHostOps());
  } else {
    addGpuPasses(pm, options);
  }
  if (options.isExported())
    return;
  pm.addPass(createLowerMpi());
  if (!options.isLaunchedOnGpu())
    pm.addPass(createEmitEntries({options.getSubgroupSize()}));
  endStage(pm, options, "host");
  pm.addPass(createGuardFaults());
  // A bare pointer can be freed only if it is the one that was allocated.
  addLLVMPasses(pm, createLowerMath({options.instructions}),
                options.alignedAlloc || options.barePointers);
  endStage(pm, options, "llvm");
}

void heddle::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
  registry.insert<HeddleDialect>();
}

namespace {
struct CpuPipelineOptions : PassPipelineOptions<CpuPipelineOptions> {
  Option<Engine> engine{
      *this, "engine", llvm::cl::init(Engine::Auto),
      llvm::cl::values(
          clEnumValN(Engine::Auto, "auto", "Vector where possible"),
          clEnumValN(Engine::Vector, "vector", "Threads as SIMD lanes"),
          clEnumValN(Engine::Reference, "reference", "Threads as fibers"))};
  Option<std::string> instructions{*this, "isa", llvm::cl::init("avx512f")};
  Option<bool> check{*this, "check"};

  PipelineOptions get() const {
    return {.engine = engine, .instructions = instructions, .check = check};
  }
};

} // namespace

void heddle::registerPasses() {
  heddle::registerTransformsPasses();
  registerCheckPasses();
  registerHostPasses();
  registerLoopsPasses();
  registerCPUPasses();
  registerGpuPipelines();
  registerLowerPass();
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-vector-engine", "The vector engine's passes, on a gpu.func",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        buildVectorPipeline(pm, getVectorBits(options.instructions));
      });
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-cpu-kernels", "Lower kernels for the CPU, but not their launches",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        addCpuKernelPasses(pm, options.get());
      });
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-cpu", "Lower a whole program to the LLVM dialect, for the CPU",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        buildPipeline(pm, options.get());
      });
  PassPipelineRegistration<>(
      "heddle-prepare-kernels",
      "Outline kernels, and reduce them to structured code",
      [](OpPassManager &pm) { addFrontPasses(pm, {}); });
}
