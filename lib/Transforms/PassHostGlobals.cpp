// Passes the host's variables to the kernels that use them.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PASSHOSTGLOBALS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isHostVariable(Operation *op) {
  return op->hasAttr(kHostGlobalAttr) &&
         (!op->hasAttr("constant") || isExternal(cast<SymbolOpInterface>(op)));
}

/// A memref has a size, which tells the runtime what the kernel must reach.
static MemRefType getOperandType(Operation *global) {
  auto raw = dyn_cast<LLVM::GlobalOp>(global);
  return raw ? MemRefType::get(getByteSize(raw.getType()),
                               Builder(global).getI8Type())
             : cast<memref::GlobalOp>(global).getType();
}

static void passTo(gpu::GPUFuncOp kernel, ArrayRef<gpu::LaunchFuncOp> launches,
                   Operation *global, ArrayRef<Operation *> uses) {
  MemRefType type = getOperandType(global);
  for (gpu::LaunchFuncOp launch : launches) {
    CodeBuilder b(launch);
    Value address = b.clone(*uses.front())->getResult(0);
    launch.getKernelOperandsMutable().append(
        address.getType() == type ? address : b.memrefAt(address, type));
  }
  unsigned position = kernel.getNumArguments();
  (void)kernel.insertArgument(position, type, {}, global->getLoc());
  Value argument = kernel.front().getArgument(position);
  for (Operation *use : uses)
    replaceOp(use, isa<LLVM::GlobalOp>(global)
                       ? CodeBuilder(use).address(argument)
                       : argument);
}

namespace {
struct PassHostGlobalsPass
    : heddle::impl::PassHostGlobalsBase<PassHostGlobalsPass> {
  void runOnOperation() override {
    auto launches = findLaunches(getOperation());
    SymbolTable host(getOperation());
    for (auto device : getOperation().getOps<gpu::GPUModuleOp>()) {
      for (Operation &global : llvm::make_early_inc_range(*device.getBody())) {
        // Workgroup memory is never the host's.
        auto buffer = dyn_cast<memref::GlobalOp>(global);
        if (!isHostVariable(&global) ||
            (buffer && isWorkgroupMemory(buffer.getType())))
          continue;
        SymbolTableCollection tables;
        SymbolUserMap users(tables, device);
        llvm::MapVector<gpu::GPUFuncOp, SmallVector<Operation *>> uses;
        for (Operation *use : users.getUsers(&global)) {
          auto kernel = use->getParentOfType<gpu::GPUFuncOp>();
          if (!kernel) {
            use->emitError("on a GPU, a function that cannot be inlined cannot "
                           "use the host's variable; pass it as an argument");
            return signalPassFailure();
          }
          uses[kernel].push_back(use);
        }
        for (auto &[kernel, ops] : uses)
          passTo(kernel, launches[kernel], &global, ops);
        // The host has lost a variable that only kernels use.
        if (!host.lookup(SymbolTable::getSymbolName(&global)))
          host.insert(global.clone(), getOperation().getBody()->begin());
        global.erase();
      }
    }
  }
};
} // namespace
