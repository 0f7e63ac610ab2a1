// Removes what upstream's conversions to LLVM do not know.

#include "heddle/Host/Passes.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_PREPAREFORLLVM
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Reads the pointer from the descriptor that upstream's lowering makes.
static void lower(BasePointerOp op) {
  constexpr int64_t kAlignedPointerField = 1;
  CodeBuilder b(op);
  Value memref = op.getMemref();
  replaceOp(op, {b.make<LLVM::ExtractValueOp>(
                    b.bridge(memref, getLLVMType(memref.getType())),
                    kAlignedPointerField)});
}

/// Outside heddle.lanes, threads already run one after another.
static void lower(SerialOp op) {
  replaceOp(op, CodeBuilder(op).inlineCopy(op.getRegion(), {}));
}

namespace {
struct PrepareForLLVMPass
    : heddle::impl::PrepareForLLVMBase<PrepareForLLVMPass> {
  void runOnOperation() override {
    replaceTypes(getOperation(), stripMemorySpaces);
    for (SerialOp op : collect<SerialOp>(getOperation()))
      lower(op);
    for (BasePointerOp op : collect<BasePointerOp>(getOperation()))
      lower(op);
  }
};
} // namespace
