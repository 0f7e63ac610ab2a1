// Lets other threads run in each round of a polling loop.

#include "heddle/Analysis/Polling.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_MARKPOLLING
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
struct MarkPollingPass : heddle::impl::MarkPollingBase<MarkPollingPass> {
  void runOnOperation() override {
    for (auto loop : collect<scf::WhileOp>(getOperation()))
      if (isPollingLoop(loop))
        CodeBuilder(loop.getLoc(), loop.getAfterBody()).call("heddleSpin", {});
  }
};
} // namespace
