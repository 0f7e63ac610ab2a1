// Reports an integer division by zero or a failed allocation, at its line.

#include "heddle/Host/Passes.h"
#include "heddle/Support/Messages.h"

namespace heddle {
#define GEN_PASS_DEF_GUARDFAULTS
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static void failIf(CodeBuilder &b, Value condition, StringRef reporter) {
  b.ifThen(condition, [&] {
    b.call(reporter, b.where());
    // Tells LLVM that this path is cold, and ends here.
    b.make<LLVM::Trap>();
  });
}

/// A size that overflows would get a small buffer.
static void guard(memref::AllocOp op) {
  CodeBuilder b(op);
  MemRefType type = op.getType();
  // No address space is as large, and f64 cannot overflow here.
  constexpr double kTooManyBytes = 0x1p62;
  double known = static_cast<double>(getByteSize(type.getElementType()));
  for (int64_t size : type.getShape())
    known *= ShapedType::isDynamic(size) ? 1 : static_cast<double>(size);
  Value bytes = b.real(b.getF64Type(), known);
  for (Value size : op.getDynamicSizes())
    bytes = b.make<arith::MulFOp>(
        bytes, b.make<arith::UIToFPOp>(b.getF64Type(),
                                       b.castInteger(size, b.getI64Type())));
  failIf(b,
         b.make<arith::CmpFOp>(arith::CmpFPredicate::OGT, bytes,
                               b.real(b.getF64Type(), kTooManyBytes)),
         "heddleAllocationFailed");
  b.setInsertionPointAfter(op);
  failIf(b,
         b.make<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq,
                              b.make<BasePointerOp>(op),
                              b.zero(b.pointerType())),
         "heddleAllocationFailed");
}

namespace {
struct GuardFaultsPass : heddle::impl::GuardFaultsBase<GuardFaultsPass> {
  void runOnOperation() override {
    guardDivisions(getOperation(), [](CodeBuilder &b, Value isZero) {
      failIf(b, isZero, "heddleDividedByZero");
    });
    llvm::for_each(collect<memref::AllocOp>(getOperation()), guard);
  }
};
} // namespace
