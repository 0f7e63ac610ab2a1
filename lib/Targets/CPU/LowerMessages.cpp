// Lowers gpu.printf and cf.assert to calls.

#include "heddle/Support/Messages.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMESSAGES
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static LogicalResult lower(gpu::PrintfOp op) {
  CodeBuilder b(op);
  auto conversions = convertPrintfArguments(b, op);
  if (failed(conversions))
    return failure();
  // The subgroup's threads print together, in order.
  if (isOnDevice(op))
    b.make<SubgroupBarrierOp>();
  Values arguments = {b.string(op.getFormat())};
  for (const PrintfConversion &conversion : *conversions)
    arguments.append(conversion.arguments);
  b.make<ExternCallOp>(b.getI32Type(), "printf", arguments,
                       b.getI32IntegerAttr(1));
  op.erase();
  return success();
}

static void lower(cf::AssertOp op) {
  CodeBuilder b(op);
  b.ifThen(b.negate(op.getArg()), [&] {
    if (!isOnDevice(op)) {
      b.call("heddleHostAssertFailed", {b.where(), b.string(op.getMsg())});
      return;
    }
    Origin origin = Origin::of(op);
    Values arguments = {b.where(),
                        b.string(origin.file + ":" +
                                 std::to_string(origin.line) + ": " +
                                 origin.function),
                        b.string(op.getMsg())};
    for (const Values &ids :
         {b.xyz<gpu::BlockIdOp>(), b.xyz<gpu::ThreadIdOp>()})
      for (Value id : ids)
        arguments.push_back(b.toStorage(id));
    b.call("heddleAssertFailed", arguments);
    b.make<SubgroupBarrierOp>();
    b.call("heddleAssertExit", {});
  });
  op.erase();
}

namespace {
struct LowerMessagesPass : heddle::impl::LowerMessagesBase<LowerMessagesPass> {
  void runOnOperation() override {
    for (auto op : collect<cf::AssertOp>(getOperation()))
      lower(op);
    for (auto op : collect<gpu::PrintfOp>(getOperation()))
      if (failed(lower(op)))
        return signalPassFailure();
  }
};
} // namespace
