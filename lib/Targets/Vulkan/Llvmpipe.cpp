// Keeps kernels clear of the faults of llvmpipe, on which lavapipe runs them.

#include "Llvmpipe.h"
#include "AbiLowering.h"

using namespace mlir;
using namespace heddle;

/// Zero, though the driver cannot know it: no grid has 2^31 blocks.
static Value getHiddenZero(CodeBuilder &b) {
  return b.make<arith::ShRUIOp>(
      readHeader(b, offsetof(vulkan::Header, grid), 32), b.i32(31));
}

Value llvmpipe::hideUniformity(CodeBuilder &b, Value pointer) {
  Value thread = b.castInteger(b.make<ThreadIndexOp>(), b.getI32Type());
  return b.advance(pointer, b.getI8Type(), b.bitAnd(thread, getHiddenZero(b)));
}

void llvmpipe::hideZeros(Operation *root) {
  root->walk([](Operation *op) {
    if (!isa<arith::MulFOp, arith::DivFOp, math::FmaOp>(op))
      return;
    CodeBuilder b(op);
    for (OpOperand &operand : op->getOpOperands())
      if (matchPattern(operand.get(), m_PosZeroFloat()))
        operand.set(
            b.make<arith::UIToFPOp>(operand.get().getType(), getHiddenZero(b)));
  });
}

void llvmpipe::hideExtensions(Operation *root) {
  for (Operation *op : collect<Operation *>(root)) {
    if (!isa<arith::ExtSIOp, arith::IndexCastOp>(op) ||
        !op->getOperand(0).getType().isInteger(32))
      continue;
    Value wide = op->getResult(0);
    CodeBuilder b(op->getNextNode());
    Value hidden = b.add(wide, b.castInteger(getHiddenZero(b), wide.getType()));
    wide.replaceAllUsesExcept(hidden, hidden.getDefiningOp());
  }
}

/// Past the limit, each loop ends after one round. So a last loop of two tells.
void llvmpipe::assertLoopsRan(gpu::GPUFuncOp kernel) {
  Operation *loop = findOp(kernel, llvm::IsaPred<LoopLikeOpInterface>);
  if (!loop)
    return;
  CodeBuilder b(kernel.front().getTerminator());
  b.setLoc(loop->getLoc());
  Value two = b.add(getHiddenZero(b), 2);
  Value power = b.forLoop(b.i32(0), two, b.i32(1), b.i32(1),
                          [&](Value, ValueRange carried) {
                            return Values{b.mul(carried[0], 3)};
                          })
                    .front();
  b.make<cf::AssertOp>(
      b.compare(Predicate::eq, power, 9),
      "llvmpipe cuts loops off after 65,535 rounds in all; use --target cpu");
}
