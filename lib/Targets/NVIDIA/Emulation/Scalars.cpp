// Emulates registers, warp instructions on single values, and calls.

#include "Emulator.h"
#include "heddle/Support/TensorCores.h"
#include "heddle/Targets/GPU/Lowering.h"

using namespace mlir;
using namespace heddle;

using Results = Emulator::Results;

static Value toBits(Emulator &b, Value value) {
  return b.createOrFold<arith::BitcastOp>(b.getI32Type(), value);
}

static Value fromBits(Emulator &b, Value bits, Type type) {
  return b.createOrFold<arith::BitcastOp>(type, bits);
}

static Results readRegister(Emulator &b, StringRef name) {
  auto [which, axis] = name.rsplit('.');
  std::optional<gpu::Dimension> dim = gpu::symbolizeDimension(axis);
  if (!dim || !which.consume_front("nvvm.read.ptx.sreg."))
    return std::nullopt;
  Value id;
  if (which == "tid")
    id = b.make<gpu::ThreadIdOp>(*dim);
  else if (which == "ntid")
    id = b.make<gpu::BlockDimOp>(*dim);
  else if (which == "ctaid")
    id = b.make<gpu::BlockIdOp>(*dim);
  else if (which == "nctaid")
    id = b.make<gpu::GridDimOp>(*dim);
  else if (which == "cluster.nctaid")
    id = b.make<gpu::ClusterDimBlocksOp>(*dim);
  else
    return std::nullopt;
  return Values{b.castInteger(id, b.getI32Type())};
}

static Results run(Emulator &b, NVVM::ShflOp op) {
  auto mode = StringSwitch<ptx::ShuffleMode>(stringifyEnum(op.getKind()))
                  .Case("up", ptx::Up)
                  .Case("down", ptx::Down)
                  .Case("bfly", ptx::Butterfly)
                  .Default(ptx::Index);
  Value isInRange = b.stackSlot(b.getI1Type());
  Value value = fromBits(
      b,
      b.callPtx("Shuffle",
                {op.getThreadMask(), b.i32(mode), toBits(b, op.getVal()),
                 op.getOffset(), op.getMaskAndClamp(), isInRange},
                b.getI32Type()),
      op.getVal().getType());
  if (!op.getReturnValueAndIsValid())
    return Values{value};
  return Values{
      b.aggregate(op.getType(), {value, b.load(b.getI1Type(), isInRange)})};
}

static Value ballot(Emulator &b, Value members, Value predicate) {
  return b.callPtx(
      "Ballot",
      {members, b.castInteger(predicate, b.getI32Type(), /*isSigned=*/false)},
      b.getI32Type());
}

static Results run(Emulator &b, NVVM::VoteSyncOp op) {
  Value ayes = ballot(b, op.getMask(), op.getPred());
  if (op.getKind() == NVVM::VoteSyncKind::ballot)
    return Values{ayes};
  Value any = b.compare(Predicate::ne, ayes, 0);
  if (op.getKind() == NVVM::VoteSyncKind::any)
    return Values{any};
  Value all =
      b.compare(Predicate::eq, ayes, ballot(b, op.getMask(), b.boolean(true)));
  return Values{op.getKind() == NVVM::VoteSyncKind::all
                    ? all
                    : b.select(any, all, b.boolean(true))};
}

/// The lowest lane is the leader.
static Results run(Emulator &b, NVVM::ElectSyncOp op) {
  Value lanes = ballot(b, op.getMembermask() ? op.getMembermask() : b.i32(-1),
                       b.boolean(true));
  return Values{b.compare(Predicate::eq,
                          b.make<math::CountTrailingZerosOp>(lanes),
                          b.callPtx("Lane", {}, b.getI32Type()))};
}

static Results run(Emulator &b, NVVM::ReduxOp op) {
  auto kind =
      StringSwitch<std::optional<ptx::ReduxKind>>(stringifyEnum(op.getKind()))
          .Case("add", ptx::Add)
          .Case("and", ptx::And)
          .Case("or", ptx::Or)
          .Case("xor", ptx::Xor)
          .Case("min", ptx::Min)
          .Case("max", ptx::Max)
          .Case("umin", ptx::UMin)
          .Case("umax", ptx::UMax)
          .Case("fmin", op.getNan() ? ptx::FMinNaN : ptx::FMin)
          .Case("fmax", op.getNan() ? ptx::FMaxNaN : ptx::FMax)
          .Default(std::nullopt);
  if (!kind || op.getAbs())
    return std::nullopt;
  return Values{fromBits(
      b,
      b.callPtx("Redux",
                {op.getMaskAndClamp(), b.i32(*kind), toBits(b, op.getVal())},
                b.getI32Type()),
      op.getType())};
}

static Results run(Emulator &b, NVVM::RcpApproxFtzF32Op op) {
  return Values{b.make<arith::DivFOp>(b.real(op.getType(), 1), op.getArg())};
}

static Results run(Emulator &b, LLVM::CallIntrinsicOp op) {
  StringRef name = op.getIntrin();
  // Here a thread's own memory is like any other.
  if (name == "llvm.nvvm.isspacep.local")
    return Values{b.boolean(false)};
  if (name == "llvm.nvvm.rsqrt.approx.f")
    return Values{b.make<math::RsqrtOp>(op.getArgs().front())};
  if (name == "llvm.nvvm.read.ptx.sreg.dynamic_smem_size")
    return Values{b.castInteger(
        b.make<memref::DimOp>(b.dynamicSharedMemory(), 0), b.getI32Type())};
  return std::nullopt;
}

static Results run(Emulator &b, LLVM::CallOp op) {
  StringRef name = getIndirectCallee(op);
  ValueRange arguments = op.getArgOperands();
  if (name == "vprintf")
    return Values{b.callPtx("Printf", concat({b.i32(b.site), arguments}),
                            b.getI32Type())};
  if (name == "__assertfail") {
    b.callPtx("AssertFail", concat({b.i32(b.site), arguments.drop_back()}));
    return Values();
  }
  if (!name.consume_front("__nv_"))
    return std::nullopt;

  name.consume_front("fast_");
  return Values{emulateMathCall(
      b, name.drop_back(arguments.front().getType().isF32() ? 1 : 0),
      arguments)};
}

// As a number, a pointer to shared memory is an offset in the block's window.

static Results run(Emulator &b, LLVM::PtrToIntOp op) {
  if (!isSharedPointer(op.getArg().getType()))
    return std::nullopt;
  return Values{b.castInteger(
      b.callPtx("SharedOffset", b.toGeneric(op.getArg()), b.getI32Type()),
      op.getType())};
}

static Results run(Emulator &b, LLVM::IntToPtrOp op) {
  if (!isSharedPointer(op.getType()))
    return std::nullopt;
  return Values{b.make<LLVM::AddrSpaceCastOp>(
      op.getType(),
      b.callPtx("SharedPointer", b.castInteger(op.getArg(), b.getI32Type()),
                b.pointerType()))};
}

/// The checker keeps each block's memory to itself.
static Results run(Emulator &b, NVVM::MapaOp op) {
  if (b.isChecked)
    return std::nullopt;
  return Values{b.createOrFold<LLVM::AddrSpaceCastOp>(
      op.getType(), b.callPtx("MapToBlock", {b.toGeneric(op.getA()), op.getB()},
                              b.pointerType()))};
}

Results heddle::emulateScalarOp(Emulator &b, Operation *op) {
  return TypeSwitch<Operation *, Results>(op)
      .Case<NVVM::ShflOp, NVVM::VoteSyncOp, NVVM::ElectSyncOp, NVVM::ReduxOp,
            NVVM::RcpApproxFtzF32Op, NVVM::MapaOp, LLVM::CallIntrinsicOp,
            LLVM::CallOp, LLVM::PtrToIntOp, LLVM::IntToPtrOp>(
          [&](auto typed) { return run(b, typed); })
      .Default([&](Operation *) {
        return readRegister(b, op->getName().getStringRef());
      });
}
