// The passes that take a program from the gpu dialect to LLVM.

#include "heddle/Driver/Pipeline.h"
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
static void addFrontPasses(OpPassManager &pm) {
  pm.addPass(createOutlineKernels());
  pm.addPass(createCheckSupport());
  pm.addPass(affine::createAffineExpandIndexOpsPass());
  pm.addPass(createLowerAffinePass());
  onDevice(pm).addPass(createStructureKernels());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createExpandCompoundOps());
  pm.addPass(createSCCPPass());
}

static void addKernelPasses(OpPassManager &pm, Engine engine,
                            const std::string &instructions) {
  onDevice(pm).addPass(createLowerSubgroupOps());
  pm.addPass(createSpecializeKernels());
  onDevice(pm).addPass(createLowerMatrices());
  onDevice(pm).addPass(createPlaceMemory());
  onDevice(pm).addPass(createMarkPolling());
  pm.addPass(createLowerAtomics());
  pm.addPass(createLowerMessages());
  if (engine != Engine::Reference)
    onDevice(pm).addPass(createSelectEngine(
        {engine == Engine::Vector, getVectorBits(instructions)}));
  onDevice(pm).addPass(createLowerToFibers());
  pm.addPass(createLowerMath({instructions}));
}

static void addHostPasses(OpPassManager &pm) {
  pm.addPass(createStructureHost());
  pm.addPass(createAsyncFuncToAsyncRuntimePass());
  pm.addPass(createAsyncToAsyncRuntimePass());
  // An await asserts that its task did not fail.
  pm.addPass(createLowerMessages());
  pm.addPass(createLowerHostOps());
  pm.addPass(createEmitEntries());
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

void heddle::buildCpuPipeline(OpPassManager &pm, Engine engine,
                              const std::string &instructions) {
  addFrontPasses(pm);
  addKernelPasses(pm, engine, instructions);
  addHostPasses(pm);
  addLLVMPasses(pm, instructions);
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
};
} // namespace

void heddle::registerPasses() {
  heddle::registerTransformsPasses();
  registerHostPasses();
  registerCPUPasses();
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-vector-engine", "The vector engine's passes, on a gpu.func",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        buildVectorPipeline(pm, getVectorBits(options.instructions));
      });
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-cpu-kernels", "Lower kernels for the CPU, and leave the host",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        addFrontPasses(pm);
        addKernelPasses(pm, options.engine, options.instructions);
      });
  PassPipelineRegistration<CpuPipelineOptions>(
      "heddle-cpu", "Lower a whole program to the LLVM dialect, for the CPU",
      [](OpPassManager &pm, const CpuPipelineOptions &options) {
        buildCpuPipeline(pm, options.engine, options.instructions);
      });
}
