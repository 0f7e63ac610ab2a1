// Lowers memref atomics to LLVM's, or to plain accesses in workgroup memory.

#include "heddle/Support/Atomics.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERATOMICS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

template <typename OpT>
static Value lowerInTurn(CodeBuilder &b, OpT op) {
  Value pointer = b.address(op.getMemref(), op.getIndices());
  auto update = [&](Value old) { return applyUpdate(b, op, old); };
  auto inTurn = [&] {
    if (!isWorkgroupMemory(op.getMemref().getType()))
      return Values{updateByExchange(b, pointer, op.getType(), update)};
    // One core owns a block, so only its threads need to take turns.
    Value old = b.load(op.getType(), pointer);
    b.store(update(old), pointer);
    return Values{old};
  };
  return b.region<SerialOp>(op.getType(), inTurn).front();
}

static Value lower(CodeBuilder &b, memref::AtomicRMWOp op) {
  std::optional<LLVM::AtomicBinOp> native = getNativeKind(op);
  if (!native || isWorkgroupMemory(op.getMemref().getType()))
    return lowerInTurn(b, op);
  return b.make<LLVM::AtomicRMWOp>(*native,
                                   b.address(op.getMemref(), op.getIndices()),
                                   op.getValue(), AtomicMode().ordering);
}

static Value lower(CodeBuilder &b, memref::GenericAtomicRMWOp op) {
  return lowerInTurn(b, op);
}

namespace {
struct LowerAtomicsPass : heddle::impl::LowerAtomicsBase<LowerAtomicsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
              [](auto typed) {
                CodeBuilder b(typed);
                replaceOp(typed, lower(b, typed));
              });
  }
};
} // namespace
