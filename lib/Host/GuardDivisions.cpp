// Reports an integer division by zero, at its line.

#include "heddle/Host/Passes.h"
#include "heddle/Support/Messages.h"

namespace heddle {
#define GEN_PASS_DEF_GUARDDIVISIONS
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
struct GuardDivisionsPass
    : heddle::impl::GuardDivisionsBase<GuardDivisionsPass> {
  void runOnOperation() override {
    guardDivisions(getOperation(), [](CodeBuilder &b, Value isZero) {
      b.ifThen(isZero, [&] {
        b.call("heddleDividedByZero", b.where());
        // Tells LLVM that this path is cold, and ends here.
        b.make<LLVM::Trap>();
      });
    });
  }
};
} // namespace
