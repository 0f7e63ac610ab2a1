// Pieces that the vector engine's passes share.

#include "BlockCode.h"

using namespace mlir;
using namespace heddle;

Value heddle::makeBlockBuffer(CodeBuilder &b, Type element, int64_t count) {
  return CodeBuilder(b.getLoc(), &b.getFunction().front())
      .make<BlockBufferOp>(getByteSize(element) * count);
}

void heddle::initializeBlockBuffer(Value buffer,
                                   function_ref<void(CodeBuilder &)> fill) {
  CodeBuilder b(buffer.getDefiningOp()->getNextNode());
  b.region<OnceOp>({}, [&] {
    fill(b);
    return Values();
  });
}

Value heddle::bitsOf(CodeBuilder &b, Value mask) {
  return b.make<LLVM::BitcastOp>(
      b.getIntegerType(cast<VectorType>(mask.getType()).getNumElements()),
      mask);
}

Value heddle::anyLane(CodeBuilder &b, Value mask) {
  return b.compare(Predicate::ne, bitsOf(b, mask), 0);
}

Value heddle::loadVector(CodeBuilder &b, VectorType type, Value pointer,
                         Value mask) {
  if (!mask)
    return b.load(type, pointer);
  return b.make<LLVM::MaskedLoadOp>(type, pointer, mask, b.zero(type),
                                    getByteSize(type.getElementType()));
}

void heddle::storeVector(CodeBuilder &b, Value vector, Value pointer,
                         Value mask) {
  if (!mask)
    return b.store(vector, pointer);
  b.make<LLVM::MaskedStoreOp>(vector, pointer, mask,
                              getByteSize(getElementTypeOrSelf(vector)));
}

void heddle::dropPromises(Operation *op) {
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(op->getContext(), {}));
  TypeSwitch<Operation *>(op)
      .Case([](LLVM::GEPOp gep) { gep.setNoWrapFlags({}); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [](auto exact) { exact.setIsExact(false); });
}
