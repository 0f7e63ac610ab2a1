// Makes each loop count from 0 in steps of 1.

#include "Nest.h"
#include "heddle/Loops/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace heddle {
#define GEN_PASS_DEF_NORMALIZELOOPS
#include "heddle/Loops/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static void normalize(Loop loop) {
  if (matchPattern(loop.getLowerBound(), m_Zero()) &&
      matchPattern(loop.getStep(), m_One()))
    return;
  CodeBuilder b(loop);
  Values bounds = {b.index(0), countRounds(b, loop), b.index(1)};
  Value old = loop.getInductionVar();
  Value round =
      loop.getBody()->insertArgument(0U, b.getIndexType(), old.getLoc());
  b.setInsertionPointToStart(loop.getBody());
  old.replaceAllUsesWith(getCounter(b, loop, round));
  loop.getBody()->eraseArgument(1);
  loop->setOperands(0, bounds.size(), bounds);
  loop.setUnsignedCmp(false);
}

namespace {
struct NormalizeLoopsPass
    : heddle::impl::NormalizeLoopsBase<NormalizeLoopsPass> {
  void runOnOperation() override {
    for (auto function : collect<FunctionOpInterface>(getOperation()))
      if (failed(lowerToLoops(function)))
        return signalPassFailure();
    llvm::for_each(collect<Loop>(getOperation()), normalize);
  }
};
} // namespace
