// The passes that take a program from the gpu dialect to LLVM.

#include "heddle/Driver/Pipeline.h"
#include "heddle/Check/Passes.h"
#include "heddle/Host/Passes.h"
#include "heddle/Targets/CPU/Passes.h"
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
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace heddle;

static OpPassManager &onDevice(OpPassManager &pm) {
  return pm.nest<gpu::GPUModuleOp>();
}

/// Leaves structured kernels of simple ops. Nothing here depends on the target.
static void addFrontPasses(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createOutlineKernels({.sinkViews = options.check}));
  pm.addPass(createCheckSupport());
  if (options.check)
    pm.addPass(createKeepReads());
  if (options.check && options.hasNarrowIndex)
    pm.addPass(createInstrumentIndices());
  pm.addPass(affine::createAffineExpandIndexOpsPass());
  pm.addPass(createLowerAffinePass());
  onDevice(pm).addPass(createStructureKernels());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createExpandCompoundOps({.keepCopies = options.check}));
  pm.addPass(createSCCPPass());
}

/// Leaves the few kinds of ops that the checker and both engines know.
static void addSimplifyingPasses(OpPassManager &pm,
                                 const PipelineOptions &options) {
  onDevice(pm).addPass(createLowerSubgroupOps());
  pm.addPass(createSpecializeKernels());
  if (options.check)
    pm.addPass(createInstrumentMatrices());
  onDevice(pm).addPass(createLowerMatrices());
  onDevice(pm).addPass(createMarkPolling());
  pm.addPass(createStructureHost());
  pm.addPass(createAsyncFuncToAsyncRuntimePass());
  pm.addPass(createAsyncToAsyncRuntimePass());
}

static void addKernelPasses(OpPassManager &pm, const PipelineOptions &options) {
  addFrontPasses(pm, options);
  addSimplifyingPasses(pm, options);
  if (options.check)
    pm.addPass(createInstrument());
  onDevice(pm).addPass(createPlaceMemory());
  pm.addPass(createLowerAtomics());
  pm.addPass(createLowerMessages());
  if (options.engine != Engine::Reference && !options.check)
    onDevice(pm).addPass(
        createSelectEngine({options.engine == Engine::Vector,
                            getVectorBits(options.instructions)}));
  onDevice(pm).addPass(createLowerToFibers({.strictBarriers = options.check}));
  pm.addPass(createLowerMath({options.instructions}));
}

static void addLLVMPasses(OpPassManager &pm, const std::string &instructions) {
  pm.addPass(createGuardDivisions());
  pm.addPass(createPrepareForLLVM());
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(createLowerMath({instructions}));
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
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createFinalizeLLVM());
}

void heddle::buildCpuPipeline(OpPassManager &pm,
                              const PipelineOptions &options) {
  addKernelPasses(pm, options);
  pm.addPass(createLowerHostOps());
  pm.addPass(createEmitEntries());
  addLLVMPasses(pm, options.instructions);
}

void heddle::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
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

  PipelineOptions get() const { return {engine, instructions, check}; }
};
} // namespace

void heddle::registerPasses() {
  heddle::registerTransformsPasses();
  registerCheckPasses();
  registerHostPasses();
  registerCPUPasses();
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-vector-engine", "The vector engine's passes, on a gpu.func",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        buildVectorPipeline(pm, getVectorBits(options.instructions));
      });
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-cpu-kernels", "Lower kernels for the CPU, but not their launches",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        addKernelPasses(pm, options.get());
      });
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-cpu", "Lower a whole program to the LLVM dialect, for the CPU",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        buildCpuPipeline(pm, options.get());
      });
}
