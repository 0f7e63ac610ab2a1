// Moves barriers out of control flow that varies by thread.

#include "BlockCode.h"
#include "heddle/Targets/CPU/Passes.h"
#include "heddle/Transforms/Convergence.h"

namespace heddle {
#define GEN_PASS_DEF_CONVERGEBARRIERS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static Value anyThread(CodeBuilder &b, Value predicate) {
  Value flag = makeBlockBuffer(b, b.getI1Type(), 1);
  auto reset = [&](CodeBuilder &at) { at.store(at.boolean(false), flag); };
  initializeBlockBuffer(flag, reset);
  b.ifThen(predicate, [&] { b.store(b.boolean(true), flag); });
  return b
      .region<OnceOp>(b.getI1Type(),
                      [&] {
                        Value any = b.load(b.getI1Type(), flag);
                        reset(b);
                        return Values{any};
                      })
      .front();
}

namespace {
struct ConvergeBarriersPass
    : heddle::impl::ConvergeBarriersBase<ConvergeBarriersPass> {
  void runOnOperation() override {
    if (Operation *parted = convergeBarriers(getOperation(), anyThread)) {
      parted->emitError("threads may part here, with a barrier on each side");
      signalPassFailure();
    }
  }
};
} // namespace
