// Tells the checker how async tasks wait for each other.

#include "Instrument.h"

#include "mlir/Dialect/Async/IR/Async.h"

using namespace mlir;
using namespace heddle;

static void send(CodeBuilder b, abi::TaskEvent event, Value object,
                 Value member = {}) {
  Type pointer = b.pointerType();
  b.call("heddleCheckTask",
         {b.i32(event), b.bridge(object, pointer),
          member ? b.bridge(member, pointer) : b.zero(pointer)});
}

/// For an op that has the coroutine resumed later, maybe on another thread.
/// Returns a builder for where it goes on.
static CodeBuilder handOver(Operation *op, Value coroutine) {
  send(CodeBuilder(op), abi::Publish, coroutine);
  auto suspend =
      dyn_cast<async::CoroSuspendOp>(op->getBlock()->getTerminator());
  CodeBuilder resumed(suspend ? &suspend.getResumeDest()->front()
                              : op->getNextNode());
  send(resumed, abi::Resume, coroutine);
  return resumed;
}

bool heddle::instrumentTasks(Operation *function) {
  bool hasTasks = false;
  for (Operation *op : collect<Operation *>(function)) {
    hasTasks |= isa<async::CoroBeginOp>(op);
    auto after = [&] { return CodeBuilder(op->getNextNode()); };
    TypeSwitch<Operation *>(op)
        .Case<async::RuntimeCreateOp, async::RuntimeCreateGroupOp>(
            [&](auto o) { send(after(), abi::Create, o.getResult()); })
        .Case<async::RuntimeSetAvailableOp, async::RuntimeSetErrorOp>(
            [&](auto o) {
              send(CodeBuilder(op), abi::Publish, o.getOperand());
            })
        .Case([&](async::RuntimeAwaitOp o) {
          send(after(), abi::Await, o.getOperand());
        })
        .Case([&](async::RuntimeResumeOp o) { handOver(op, o.getHandle()); })
        .Case([&](async::RuntimeAwaitAndResumeOp o) {
          send(handOver(op, o.getHandle()), abi::Await, op->getOperand(0));
        })
        .Case([&](async::RuntimeAddToGroupOp o) {
          send(CodeBuilder(op), abi::AddToGroup, o.getGroup(),
               op->getOperand(0));
        });
  }
  return hasTasks;
}
