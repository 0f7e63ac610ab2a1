// Reports an integer division by zero, at its line.

#include "heddle/Host/Passes.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_GUARDDIVISIONS
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static void guard(Operation *op) {
  Value divisor = op->getOperand(1);
  if (matchPattern(divisor, m_NonZero()))
    return;
  CodeBuilder b(op);
  Value isZero = b.compare(Predicate::eq, divisor, 0);
  if (auto type = dyn_cast<VectorType>(isZero.getType()))
    isZero = b.make<vector::ReductionOp>(
        vector::CombiningKind::OR,
        b.createOrFold<vector::ShapeCastOp>(
            VectorType::get(type.getNumElements(), b.getI1Type()), isZero));
  b.ifThen(isZero, [&] {
    b.call("heddleDividedByZero", b.where());
    // Tells LLVM that this path is cold, and ends here.
    b.make<LLVM::Trap>();
  });
}

namespace {
struct GuardDivisionsPass
    : heddle::impl::GuardDivisionsBase<GuardDivisionsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
              op))
        guard(op);
  }
};
} // namespace
