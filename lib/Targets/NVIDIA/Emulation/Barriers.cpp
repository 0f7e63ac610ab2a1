// Emulates the barriers of warps, groups, blocks and clusters, and mbarriers.

#include "Emulator.h"

using namespace mlir;
using namespace heddle;

using Results = Emulator::Results;

void Emulator::release(Value pointer) {
  if (isChecked)
    make<LLVM::AtomicRMWOp>(LLVM::AtomicBinOp::add, pointer, i64(0),
                            LLVM::AtomicOrdering::acq_rel);
}

void Emulator::acquire(Value pointer) {
  if (isChecked)
    make<LLVM::LoadOp>(getI64Type(), pointer, sizeof(int64_t))
        .setOrdering(LLVM::AtomicOrdering::acquire);
}

Value Emulator::arrive(Value barrier, Value count, Value bytes) {
  release(barrier);
  return callPtx("Arrive", {barrier, count, bytes}, getI64Type());
}

/// Runs `meet`, and tells the checker that it orders those of group `number`.
static Values inGroup(Emulator &b, Value number, function_ref<void()> meet,
                      bool waits = true) {
  if (!b.isChecked)
    return b.when({}, meet);
  constexpr StringLiteral kGroupsAttr = "heddle.groups";
  Block &entry = b.getFunction().front();
  auto all = entry.getOps<memref::AllocaOp>();
  auto found = llvm::find_if(
      all, [&](Operation *op) { return op->hasAttr(kGroupsAttr); });
  // Warps have numbers too, after the other groups.
  auto words = found != all.end()
                   ? *found
                   : CodeBuilder(b.getLoc(), &entry)
                         .make<memref::AllocaOp>(b.workgroupType(
                             ptx::kNumGroups + 32, b.getI64Type()));
  words->setAttr(kGroupsAttr, b.getUnitAttr());
  Value word = b.address(words, b.castInteger(number, b.getIndexType()));
  b.make<LLVM::StoreOp>(b.i64(0), word, sizeof(int64_t))
      .setOrdering(LLVM::AtomicOrdering::release);
  meet();
  if (waits)
    b.acquire(word);
  return {};
}

static Value getWarp(Emulator &b) {
  Values ids = b.xyz<gpu::ThreadIdOp>();
  return b.castInteger(
      b.udiv(b.linearize(ids, b.xyz<gpu::BlockDimOp>()), abi::kSubgroupSize),
      b.getI32Type());
}

static Values meetGroup(Emulator &b, Value number, Value threads, bool waits) {
  number = number ? number : b.i32(0);
  return inGroup(
      b, number,
      [&] {
        b.callPtx("GroupBarrier",
                  {number, threads ? threads : b.i32(0), b.i32(waits)});
      },
      waits);
}

static Values meetBlock(Emulator &b, bool isAligned) {
  b.callPtx("Barrier", {b.i32(b.site), b.i32(isAligned)});
  return {};
}

/// The parity that a state token or a phase number stands for.
static Value getParity(Emulator &b, Value phase) {
  if (phase.getType().isInteger(64))
    phase = b.make<arith::ShRUIOp>(phase, b.i64(ptx::kPhaseBit));
  return b.castInteger(phase, b.getI32Type());
}

static Value testPhase(Emulator &b, Value address, Value phase, bool waits) {
  Value barrier = b.toGeneric(address);
  Value hasEnded = b.compare(
      Predicate::ne,
      b.callPtx("TestPhase", {barrier, getParity(b, phase), b.i32(waits)},
                b.getI32Type()),
      0);
  b.ifThen(hasEnded, [&] { b.acquire(barrier); });
  return hasEnded;
}

/// The ops that return the state do so only for a barrier of their own block.
template <typename OpT>
static Values arrive(Emulator &b, OpT op, Value count, Value bytes) {
  return Values(op->getNumResults(),
                b.arrive(b.toGeneric(op.getAddr()), count, bytes));
}

static Results emulateMbarrier(Emulator &b, Operation *op) {
  using namespace NVVM;
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](MBarrierInitOp o) {
        return b.when(o.getPredicate(), [&] {
          b.store(b.callPtx("NewBarrier", o.getCount(), b.getI64Type()),
                  b.toGeneric(o.getAddr()));
        });
      })
      .Case<MBarrierArriveOp, MBarrierArriveNocompleteOp>([&](auto o) {
        Value count = o.getCount();
        return arrive(b, o, count ? count : b.i32(1), b.i32(0));
      })
      .Case([&](MBarrierArriveExpectTxOp o) {
        auto run = [&] { return arrive(b, o, b.i32(1), o.getTxcount()); };
        return o.getPredicate() ? b.when(o.getPredicate(), [&] { run(); })
                                : run();
      })
      .Case([&](MBarrierExpectTxOp o) {
        return arrive(b, o, b.i32(0), o.getTxcount());
      })
      .Case([&](MBarrierTryWaitParityOp o) {
        testPhase(b, o.getAddr(), o.getPhase(), /*waits=*/true);
        return Values();
      })
      .Case<MBarrierTestWaitOp, MBarrierTryWaitOp>([&](auto o) {
        return Values{
            testPhase(b, o.getAddr(), o.getStateOrPhase(), /*waits=*/false)};
      })
      .Default(std::nullopt);
}

static Results emulateClusterBarrier(Emulator &b, Operation *op) {
  if (b.isChecked)
    return std::nullopt;
  if (!isa<NVVM::ClusterWaitOp>(op))
    return b.when({}, [&] { b.callPtx("ClusterArrive", {}); });
  return b.whileLoop(
      {}, {},
      [&](ValueRange) {
        return Values{
            b.compare(Predicate::eq,
                      b.callPtx("ClusterHasArrived", {}, b.getI32Type()), 0)};
      },
      [&](ValueRange) {
        return b.when({}, [&] { b.call("heddleSpin", {}); });
      });
}

Results heddle::emulateBarrier(Emulator &b, Operation *op) {
  using namespace NVVM;
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](SyncWarpOp o) {
        return inGroup(b, b.add(getWarp(b), ptx::kNumGroups),
                       [&] { b.callPtx("WarpSync", o.getMask()); });
      })
      .Case([&](Barrier0Op) { return meetBlock(b, /*isAligned=*/true); })
      .Case([&](LLVM::CallIntrinsicOp o) -> Results {
        if (o.getIntrin() != "llvm.nvvm.barrier.cta.sync.all")
          return std::nullopt;
        return meetBlock(b, /*isAligned=*/false);
      })
      .Case([&](BarrierOp o) -> Results {
        if (o.getReductionOp())
          return std::nullopt;
        return meetGroup(b, o.getBarrierId(), o.getNumberOfThreads(),
                         /*waits=*/true);
      })
      .Case([&](BarrierArriveOp o) {
        return meetGroup(b, o.getBarrierId(), o.getNumberOfThreads(),
                         /*waits=*/false);
      })
      // A product ends only once all four of its warps have read their
      // operands.
      .Case([&](WgmmaWaitGroupSyncOp) {
        return meetGroup(b,
                         b.add(b.udiv(getWarp(b), 4), ptx::kNumNamedBarriers),
                         b.i32(4 * abi::kSubgroupSize), /*waits=*/true);
      })
      .Case([&](NanosleepOp) {
        return b.when({}, [&] { b.call("heddleSpin", {}); });
      })
      .Case<ClusterArriveOp, ClusterArriveRelaxedOp, ClusterWaitOp>(
          [&](auto) { return emulateClusterBarrier(b, op); })
      .Default([&](Operation *) { return emulateMbarrier(b, op); });
}
