// Gives the threads' private buffers a place in block memory.

#include "BlockCode.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PLACEPRIVATEMEMORY
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Collects the ops that use `pointer` or one derived from it. Returns whether
/// they all treat it as an array of `element`, and let no pointer escape.
static bool collectUsers(Value pointer, Type element,
                         SmallVectorImpl<Operation *> &users) {
  for (OpOperand &use : pointer.getUses()) {
    users.push_back(use.getOwner());
    bool isPlain =
        TypeSwitch<Operation *, bool>(use.getOwner())
            .Case([&](LLVM::LoadOp load) { return load.getType() == element; })
            .Case([&](LLVM::StoreOp store) {
              return store.getValue() != pointer &&
                     store.getValue().getType() == element;
            })
            .Case([&](LLVM::GEPOp gep) {
              return gep.getElemType() == element &&
                     gep.getIndices().size() == 1 &&
                     collectUsers(gep, element, users);
            })
            .Default(false);
    if (!isPlain)
      return false;
  }
  return true;
}

static bool livesAcrossBarrier(Block &body, ArrayRef<Operation *> users) {
  DenseSet<Operation *> left;
  for (Operation *user : users)
    if (!isa<LLVM::GEPOp>(user))
      left.insert(body.findAncestorOpInBlock(*user));
  bool isLive = false;
  for (Operation &op : body) {
    if (left.empty())
      return false;
    isLive |= left.erase(&op);
    if (isLive && hasBlockSync(&op))
      return true;
  }
  return false;
}

static void place(LLVM::AllocaOp op, gpu::GPUFuncOp kernel) {
  Type element = op.getElemType();
  int64_t count = getConstantIntValue(op.getArraySize()).value_or(0);
  SmallVector<Operation *> users;
  bool isArray = isScalar(element) && collectUsers(op, element, users);

  // If no barrier comes between its uses, the next lanes can have it again.
  CodeBuilder b(op);
  bool isPerThread = !isArray || livesAcrossBarrier(kernel.front(), users);
  int64_t owners =
      isPerThread ? BlockSize::of(kernel).maxThreads() : abi::kSubgroupSize;
  Value owner = isPerThread ? Value(b.make<ThreadIndexOp>()) : b.make<LaneOp>();
  Value buffer = makeBlockBuffer(b, element, count * owners);
  if (!isArray)
    return replaceOp(op, b.advance(buffer, element, b.mul(owner, count)));

  // Element by element, so that the same index in all lanes is one vector.
  replaceOp(op, b.advance(buffer, element, owner));
  for (Operation *user : users) {
    auto gep = dyn_cast<LLVM::GEPOp>(user);
    if (!gep)
      continue;
    CodeBuilder at(gep);
    auto constant = dyn_cast<IntegerAttr>(gep.getIndices()[0]);
    Value index =
        constant ? at.i64(constant.getInt())
                 : at.castInteger(gep.getDynamicIndices()[0], at.getI64Type());
    replaceOp(gep, at.advance(gep.getBase(), element, at.mul(index, owners)));
  }
}

namespace {
struct PlacePrivateMemoryPass
    : heddle::impl::PlacePrivateMemoryBase<PlacePrivateMemoryPass> {
  void runOnOperation() override {
    for (auto op : collect<LLVM::AllocaOp>(getOperation()))
      place(op, getOperation());
  }
};
} // namespace
