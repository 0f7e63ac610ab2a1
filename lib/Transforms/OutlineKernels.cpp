// Moves all device code into gpu.module ops.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_OUTLINEKERNELS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Leaves the launched kernels as the only public symbols of device code.
static void hideUnlaunched(ModuleOp module, bool keepsKernels) {
  SymbolTableCollection symbols;
  DenseSet<Operation *> launched;
  if (keepsKernels)
    launched.insert_range(llvm::make_first_range(findLaunches(module)));
  module.walk([&](gpu::LaunchFuncOp launch) {
    launched.insert(symbols.lookupSymbolIn(module, launch.getKernel()));
  });
  for (auto device : module.getOps<gpu::GPUModuleOp>())
    for (auto symbol : device.getOps<SymbolOpInterface>())
      if (!launched.contains(symbol))
        symbol.setPrivate();
}

static void sinkSubviews(gpu::LaunchOp launch) {
  Region &body = launch.getBody();
  for (bool hasSunk = true; std::exchange(hasSunk, false);) {
    llvm::SetVector<Value> captured;
    getUsedValuesDefinedAbove(body, captured);
    for (Value value : captured) {
      Operation *op = value.getDefiningOp();
      if (!isa_and_present<memref::SubViewOp, memref::CastOp>(op))
        continue;
      Operation *copy = CodeBuilder(op->getLoc(), &body.front()).clone(*op);
      replaceAllUsesInRegionWith(value, copy->getResult(0), body);
      hasSunk = true;
    }
  }
}

namespace {
struct OutlineKernelsPass
    : heddle::impl::OutlineKernelsBase<OutlineKernelsPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    createGpuKernelOutliningPass()->getDependentDialects(registry);
  }

  LogicalResult run(std::unique_ptr<Pass> pass) {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(std::move(pass));
    return runPipeline(pm, getOperation());
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    UnitAttr unit = UnitAttr::get(&getContext());
    for (Operation &op : *module.getBody())
      if (isa<memref::GlobalOp, LLVM::GlobalOp>(op))
        op.setAttr(kHostGlobalAttr, unit);
    if (sinkViews)
      llvm::for_each(collect<gpu::LaunchOp>(module), sinkSubviews);
    if (exportKernels)
      for (auto launch : collect<gpu::LaunchOp>(module))
        (void)sinkOperationsIntoLaunchOp(launch, [](Operation *op) {
          return op->hasTrait<OpTrait::ConstantLike>();
        });
    if (failed(run(createGpuKernelOutliningPass())))
      return signalPassFailure();
    hideUnlaunched(module, exportKernels);
    if (failed(run(createSymbolDCEPass())))
      signalPassFailure();
  }
};
} // namespace
