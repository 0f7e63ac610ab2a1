// Turns heddle.lanes into vector code.

#include "Widener.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PRINTSHAPES
#define GEN_PASS_DEF_VECTORIZELANES
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
struct VectorizeLanesPass
    : heddle::impl::VectorizeLanesBase<VectorizeLanesPass> {
  void runOnOperation() override {
    gpu::GPUFuncOp kernel = getOperation();
    constexpr auto kScope = ShapeAnalysis::Scope::Lanes;
    expandDivergentLoops(kernel, kScope, [](Operation *op) {
      return op->getParentOfType<LanesOp>() && !op->getParentOfType<SerialOp>();
    });
    ShapeAnalysis shapes(kernel, kScope);
    SmallVector<LanesOp> regions = collect<LanesOp>(kernel);
    for (LanesOp lanes : regions) {
      Widener widener(lanes, shapes);
      widener.run();
      numGathers += widener.numGathers;
      numSerial += widener.numSerial;
    }
    // Only now, so that no new value takes the address of one with a shape.
    for (LanesOp lanes : regions)
      lanes.erase();
  }
};

struct PrintShapesPass : heddle::impl::PrintShapesBase<PrintShapesPass> {
  void runOnOperation() override {
    ShapeAnalysis shapes(getOperation(), ShapeAnalysis::Scope::Lanes);
    getOperation().walk([&](Operation *op) {
      if (op->getNumResults() > 0 && op->getParentOfType<LanesOp>())
        op->setAttr("shape", StringAttr::get(&getContext(),
                                             shapes[op->getResult(0)].str()));
    });
  }
};
} // namespace
