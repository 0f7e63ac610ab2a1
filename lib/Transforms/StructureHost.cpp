// Gives host code the control flow that upstream can lower.

#include "Regions.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_STRUCTUREHOST
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Upstream's coroutines can suspend in an scf.while, but not in an scf.for.
static bool isSuspendingLoop(Operation *op) {
  return isa<scf::ForOp>(op) &&
         (op->getParentOfType<async::ExecuteOp>() ||
          op->getParentOfType<async::FuncOp>()) &&
         findOp(op, [](Operation *inner) {
           return isa<async::AsyncDialect>(inner->getDialect());
         });
}

namespace {
struct StructureHostPass : heddle::impl::StructureHostBase<StructureHostPass> {
  void runOnOperation() override {
    // Tasks may run on the threads of MLIR's own async runtime.
    for (auto task : collect<async::ExecuteOp>(getOperation()))
      CodeBuilder(task.getLoc(), task.getBody()).call("heddleAdoptThread", {});

    OpPassManager pm;
    pm.addPass(createForToWhileLoopPass());
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      simplifyRegionOps(function);
      if (findOp(function, isSuspendingLoop) &&
          failed(runPipeline(pm, function)))
        return signalPassFailure();
    }
  }
};
} // namespace
