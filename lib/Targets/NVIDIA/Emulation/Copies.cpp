// Emulates cp.async, and the bulk copies of TMA.

#include "Emulator.h"

using namespace mlir;
using namespace heddle;

using Results = Emulator::Results;

/// Does the copies that heddlePtxNAME hands out, and returns their bytes in
/// all.
static Value copyPieces(Emulator &b, StringRef name, ValueRange arguments) {
  Value piece = b.stackSlot(b.pointerType(), 2);
  Type count = b.getI32Type();
  return b
      .whileLoop(
          b.i32(0), {count, count},
          [&](ValueRange done) {
            Value bytes =
                b.callPtx(name, concat({piece, done, arguments}), count);
            return Values{b.compare(Predicate::ne, bytes, 0), done[0], bytes};
          },
          [&](ValueRange passed) {
            Value to = b.load(b.pointerType(), piece);
            b.copyBytes(
                to,
                b.load(b.pointerType(), b.advance(piece, b.pointerType(), 1)),
                passed[1]);
            return Values{b.add(passed[0], passed[1])};
          })
      .front();
}

/// The data arrives at the wait. Until then the target holds bytes that nothing
/// has written, so a read that comes too early shows.
static Values start(Emulator &b, NVVM::CpAsyncOp op) {
  Value to = b.toGeneric(op.getDst());
  Value from = b.toGeneric(op.getSrc());
  Value bytes = b.i32(op.getSize());
  Value readBytes = op.getCpSize() ? op.getCpSize() : bytes;
  Value unwritten = b.address(CodeBuilder(b.getLoc(), &b.getFunction().front())
                                  .make<memref::AllocaOp>(MemRefType::get(
                                      op.getSize(), b.getI8Type())));
  Value held = b.callPtx("StartCopy", {to, from, bytes, readBytes, unwritten},
                         b.pointerType());
  b.copyBytes(held, from, readBytes);
  b.copyBytes(to, unwritten, bytes);
  return {};
}

static Values finishCopies(Emulator &b, int64_t groupsLeft) {
  copyPieces(b, "FinishCopy", b.i32(groupsLeft));
  return {};
}

template <typename OpT>
static Value copyBox(Emulator &b, OpT op, Value shared, bool isLoad) {
  return copyPieces(b, "CopyBox",
                    {op.getTmaDescriptor(), b.array(op.getCoordinates()),
                     b.i32(std::ssize(op.getCoordinates())), shared,
                     b.i32(isLoad)});
}

/// Runs `copy` for each block that gets the data, and counts its bytes off
/// there.
template <typename OpT>
static Results deliver(Emulator &b, OpT op, Value predicate,
                       function_ref<Value(Value to)> copy) {
  auto deliverAt = [&](Value to, Value barrier) {
    b.arrive(barrier, b.i32(0), b.sub(b.i32(0), copy(to)));
  };
  Value mask = op.getMulticastMask();
  if (mask && b.isChecked)
    return std::nullopt;
  return b.when(predicate, [&] {
    Value to = b.toGeneric(op.getDstMem());
    Value barrier = b.toGeneric(op.getMbar());
    if (!mask)
      return deliverAt(to, barrier);
    b.forEach(b.index(0), b.index(mask.getType().getIntOrFloatBitWidth()), 1,
              [&](Value block) {
                Value bit = b.make<arith::ShRUIOp>(
                    mask, b.castInteger(block, mask.getType()));
                b.ifThen(b.castInteger(bit, b.getI1Type()), [&] {
                  auto map = [&](Value own) {
                    return b.callPtx(
                        "MapToBlock",
                        {own, b.castInteger(block, b.getI32Type())},
                        b.pointerType());
                  };
                  deliverAt(map(to), map(barrier));
                });
              });
  });
}

Results heddle::emulateCopy(Emulator &b, Operation *op) {
  using namespace NVVM;
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](CpAsyncOp o) { return start(b, o); })
      .Case([&](CpAsyncCommitGroupOp) {
        return b.when({}, [&] { b.callPtx("CommitCopies", {}); });
      })
      .Case([&](CpAsyncWaitGroupOp o) { return finishCopies(b, o.getN()); })
      .Case([&](CpAsyncMBarrierArriveOp o) {
        finishCopies(b, ptx::kUncommittedToo);
        b.arrive(b.toGeneric(o.getAddr()), b.i32(o.getNoinc()), b.i32(0));
        return Values();
      })
      .Case([&](CpAsyncBulkTensorGlobalToSharedClusterOp o) -> Results {
        if (o.getMode() != TMALoadMode::TILE || o.getGroup())
          return std::nullopt;
        return deliver(b, o, o.getPredicate(), [&](Value to) {
          return copyBox(b, o, to, /*isLoad=*/true);
        });
      })
      .Case([&](CpAsyncBulkTensorSharedCTAToGlobalOp o) -> Results {
        if (o.getMode() != TMAStoreMode::TILE)
          return std::nullopt;
        return b.when(o.getPredicate(), [&] {
          copyBox(b, o, b.toGeneric(o.getSrcMem()), /*isLoad=*/false);
        });
      })
      .Case([&](CpAsyncBulkGlobalToSharedClusterOp o) {
        return deliver(b, o, Value(), [&](Value to) {
          b.copyBytes(to, b.toGeneric(o.getSrcMem()), o.getSize());
          return o.getSize();
        });
      })
      .Case([&](CpAsyncBulkSharedCTAToGlobalOp o) -> Results {
        if (o.getByteMask())
          return std::nullopt;
        b.copyBytes(b.toGeneric(o.getDstMem()), b.toGeneric(o.getSrcMem()),
                    o.getSize());
        return Values();
      })
      .Default(std::nullopt);
}
