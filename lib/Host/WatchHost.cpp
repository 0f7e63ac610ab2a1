// Tells a GPU's runtime what the host does on its own.

#include "heddle/Host/Passes.h"
#include "heddle/Support/AbiBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_WATCHHOST
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Whether `op` could tell, or let someone tell, that a launch is still
/// running.
static bool canSeeLaunches(Operation *op, SymbolTableCollection &symbols) {
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee = dyn_cast_if_present<FunctionOpInterface>(
        call.resolveCallableInTable(&symbols));
    return !callee || callee.isExternal() ||
           op->getName().getDialectNamespace() == "async";
  }
  if (auto function = dyn_cast<FunctionOpInterface>(op->getParentOp());
      function && op->hasTrait<OpTrait::ReturnLike>() && function.isPublic())
    return true;
  return isa<gpu::PrintfOp, vector::PrintOp, cf::AssertOp>(op) ||
         llvm::is_contained({"async", "mpi"},
                            op->getName().getDialectNamespace());
}

namespace {
struct WatchHostPass : heddle::impl::WatchHostBase<WatchHostPass> {
  using Base::Base;

  void watch(Operation *op, SymbolTableCollection &symbols) {
    AbiBuilder b(op);
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
      b.call("heddleHostFreeing", {b.where(), b.base(dealloc.getMemref())});
    } else if (isa<memref::AllocOp>(op)) {
      b.setInsertionPointAfter(op);
      b.call("heddleHostAllocated", b.view(op->getResult(0)));
    } else if (canSeeLaunches(op, symbols)) {
      b.call("heddleSettle", {});
    }
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      if (function.isExternal())
        continue;
      for (Operation *op : collect<Operation *>(function))
        if (op != function &&
            !op->getParentOfType<memref::GenericAtomicRMWOp>())
          watch(op, symbols);
      if (function.isPublic()) {
        CodeBuilder b(function.getLoc(), &function.front());
        b.call("heddleUseGpu", {b.where(), b.i32(api)});
      }
    }
  }
};
} // namespace
