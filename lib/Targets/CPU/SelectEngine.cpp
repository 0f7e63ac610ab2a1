// Puts each kernel on the vector engine, if that can take it.

#include "heddle/Targets/CPU/Passes.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"

namespace heddle {
#define GEN_PASS_DEF_SELECTENGINE
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

void heddle::buildVectorPipeline(OpPassManager &pm, int64_t vectorBits) {
  // Scalars and pointers only.
  pm.addPass(createPinMath());
  pm.addPass(createSimplify());
  pm.addPass(createShapeLoops());
  pm.addPass(createSeparateBuffers());
  pm.addPass(createScalarizeVectors());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createFlattenMemRefs());
  pm.addPass(createSimplify());

  // Blocks and loops that suit lanes.
  pm.addPass(createFuseBlocks());
  pm.addPass(createShareLoops());
  pm.addPass(createUnrollPatterns());
  pm.addPass(createSimplify());
  pm.addPass(createPlanRowWalks());
  pm.addPass(createHoistLoads());
  pm.addPass(arith::createIntRangeOptimizationsPass());
  pm.addPass(arith::createArithUnsignedWhenEquivalentPass());
  pm.addPass(createPrefetchRows());

  // From one thread to the whole block.
  pm.addPass(createLowerAllReduce());
  pm.addPass(createConvergeBarriers());
  pm.addPass(createPlacePrivateMemory());
  pm.addPass(createSplitAtBarriers());
  pm.addPass(createSimplify());
  pm.addPass(createPlanInterleaving({vectorBits}));
  pm.addPass(createSimplify());
  pm.addPass(createMapThreads());
  pm.addPass(createSimplify());
  pm.addPass(createVectorizeLanes());
  pm.addPass(createSimplify());
  pm.addPass(createLowerDivisions());
}

/// Lanes run in lockstep and subgroups one after another, so a thread could
/// wait for ever for another of its block.
static LogicalResult verifyNoWaiting(gpu::GPUFuncOp kernel) {
  if (Operation *emulated = findOp(kernel, isEmulatedOp))
    return emulated->emitError(
        "this NVIDIA instruction is emulated thread by thread");
  Operation *spin = findOp(kernel, [](Operation *op) {
    auto call = dyn_cast<ExternCallOp>(op);
    return call && call.getCallee() == "heddleSpin";
  });
  if (!spin || BlockSize::of(kernel).threads() == 1)
    return success();
  return spin->emitError("this loop may wait for another thread of the block");
}

namespace {
struct SelectEnginePass : heddle::impl::SelectEngineBase<SelectEnginePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getPipeline().getDependentDialects(registry);
  }

  OpPassManager getPipeline() const {
    OpPassManager pm(gpu::GPUFuncOp::getOperationName());
    buildVectorPipeline(pm, vectorBits);
    return pm;
  }

  /// Returns why the vector engine refuses `kernel`, which it then leaves.
  std::optional<Diagnostic> vectorize(gpu::GPUFuncOp kernel,
                                      OpPassManager &pipeline) {
    std::optional<Diagnostic> reason;
    ScopedDiagnosticHandler handler(&getContext(), [&](Diagnostic &diagnostic) {
      if (!reason && diagnostic.getSeverity() == DiagnosticSeverity::Error)
        reason = std::move(diagnostic);
      return success();
    });
    Operation *copy = OpBuilder(kernel).clone(*kernel);
    bool isTaken = succeeded(verifyNoWaiting(kernel)) &&
                   succeeded(runPipeline(pipeline, copy));
    if (!isTaken || failed(verify(copy))) {
      copy->erase();
      if (!isTaken && reason)
        return reason;
      Diagnostic bug(kernel.getLoc(), DiagnosticSeverity::Error);
      bug << "internal error, a bug in Heddle: "
          << (reason ? reason->str() : "a pass failed");
      return bug;
    }
    copy->setAttr(kVectorAttr, UnitAttr::get(&getContext()));
    kernel.erase();
    return std::nullopt;
  }

  void runOnOperation() override {
    OpPassManager pipeline = getPipeline();
    for (auto kernel : collect<gpu::GPUFuncOp>(getOperation())) {
      std::optional<Diagnostic> reason = vectorize(kernel, pipeline);
      if (!reason)
        continue;
      if (!required) {
        remarkSlow(
            reason->getLocation(),
            "kernel '" + getKernelName(kernel) +
                "' runs on the reference engine, not the vector engine: " +
                reason->str());
        continue;
      }
      InFlightDiagnostic error = emitError(reason->getLocation())
                                 << "the vector engine cannot run kernel '"
                                 << getKernelName(kernel)
                                 << "': " << reason->str();
      error.attachNote(kernel.getLoc())
          << "without --engine, this kernel runs on the reference engine";
      return signalPassFailure();
    }
  }
};
} // namespace
