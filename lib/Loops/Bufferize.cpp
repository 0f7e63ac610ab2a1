// Turns tensors into memrefs.

#include "heddle/Loops/Passes.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_BUFFERIZE
#include "heddle/Loops/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool usesTensors(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
}

/// What upstream's deallocation refuses, or cannot follow.
static bool managesMemory(Operation *op) {
  return isa<memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp>(op) ||
         op->hasSuccessors() ||
         llvm::is_contained({"async", "gpu"},
                            op->getName().getDialectNamespace());
}

static OpPassManager getPipeline(bool frees) {
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addPass(createConvertElementwiseToLinalgPass());
  bufferization::OneShotBufferizePassOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  options.unknownTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(bufferization::createOneShotBufferizePass(options));
  if (frees)
    bufferization::buildBufferDeallocationPipeline(pm, {});
  pm.addPass(createConvertBufferizationToMemRefPass());
  return pm;
}

namespace {
struct BufferizePass : heddle::impl::BufferizeBase<BufferizePass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    getPipeline(/*frees=*/true).getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (!findOp(getOperation(), usesTensors))
      return markAllAnalysesPreserved();
    // Upstream has no loops for this op, only other ops.
    IRRewriter rewriter(&getContext());
    for (auto op : collect<linalg::SoftmaxOp>(getOperation())) {
      if (!op.hasPureTensorSemantics())
        continue;
      FailureOr<SmallVector<Value>> parts = op.decomposeOperation(rewriter);
      if (succeeded(parts))
        rewriter.replaceOp(op, *parts);
    }
    OpPassManager pm = getPipeline(!findOp(getOperation(), managesMemory));
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};
} // namespace
