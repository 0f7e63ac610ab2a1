// Replaces NVVM ops and system calls with what the PTX ISA says that they do.

#include "Instructions.h"
#include "heddle/Runtime/PtxAbi.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace heddle;

namespace {
class Emulator : public CodeBuilder {
public:
  /// Sites follow the order of the code.
  Emulator(Operation *op, int64_t site) : CodeBuilder(op), site(site) {}

  /// Returns the results of `op`, or nothing if it is not one that it knows.
  std::optional<Values> emulate(Operation *op) {
    return TypeSwitch<Operation *, std::optional<Values>>(op)
        .Case<NVVM::ShflOp, NVVM::VoteSyncOp, NVVM::ReduxOp,
              LLVM::CallIntrinsicOp, LLVM::CallOp>(
            [&](auto typed) { return this->run(typed); })
        .Case([&](NVVM::SyncWarpOp sync) {
          return runVoid("heddlePtxWarpSync", {where(), sync.getMask()});
        })
        .Case([&](NVVM::Barrier0Op) { return barrier(/*isAligned=*/true); })
        .Case([&](NVVM::NanosleepOp) { return runVoid("heddleSpin", {}); })
        .Default([&](Operation *) {
          return readRegister(op->getName().getStringRef());
        });
  }

private:
  Values runVoid(StringRef callee, ValueRange arguments) {
    call(callee, arguments);
    return {};
  }

  Values barrier(bool isAligned) {
    return runVoid("heddlePtxBarrier", {where(), i32(site), i32(isAligned)});
  }

  Value toBits(Value value) {
    return createOrFold<arith::BitcastOp>(getI32Type(), value);
  }
  Values fromBits(Value bits, Type type) {
    return {createOrFold<arith::BitcastOp>(type, bits)};
  }

  std::optional<Values> readRegister(StringRef name) {
    auto [which, axis] = name.rsplit('.');
    std::optional<gpu::Dimension> dim = gpu::symbolizeDimension(axis);
    if (!dim || !which.consume_front("nvvm.read.ptx.sreg."))
      return std::nullopt;
    Value id;
    if (which == "tid")
      id = make<gpu::ThreadIdOp>(*dim);
    else if (which == "ntid")
      id = make<gpu::BlockDimOp>(*dim);
    else if (which == "ctaid")
      id = make<gpu::BlockIdOp>(*dim);
    else if (which == "nctaid")
      id = make<gpu::GridDimOp>(*dim);
    else if (which == "cluster.nctaid")
      id = make<gpu::ClusterDimBlocksOp>(*dim);
    else
      return std::nullopt;
    return Values{castInteger(id, getI32Type())};
  }

  std::optional<Values> run(NVVM::ShflOp op) {
    if (op.getReturnValueAndIsValid())
      return std::nullopt;
    auto mode = StringSwitch<ptx::ShuffleMode>(stringifyEnum(op.getKind()))
                    .Case("up", ptx::Up)
                    .Case("down", ptx::Down)
                    .Case("bfly", ptx::Butterfly)
                    .Default(ptx::Index);
    return fromBits(
        call("heddlePtxShuffle",
             {where(), op.getThreadMask(), i32(mode), toBits(op.getVal()),
              op.getOffset(), op.getMaskAndClamp()},
             getI32Type()),
        op.getType());
  }

  std::optional<Values> run(NVVM::VoteSyncOp op) {
    if (op.getKind() != NVVM::VoteSyncKind::ballot)
      return std::nullopt;
    return Values{
        call("heddlePtxBallot",
             {where(), op.getMask(),
              castInteger(op.getPred(), getI32Type(), /*isSigned=*/false)},
             getI32Type())};
  }

  std::optional<Values> run(NVVM::ReduxOp op) {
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
    return fromBits(
        call("heddlePtxRedux",
             {where(), op.getMaskAndClamp(), i32(*kind), toBits(op.getVal())},
             getI32Type()),
        op.getType());
  }

  std::optional<Values> run(LLVM::CallIntrinsicOp op) {
    StringRef name = op.getIntrin();
    if (name == "llvm.nvvm.barrier.cta.sync.all")
      return barrier(/*isAligned=*/false);
    // Here a thread's own memory is like any other.
    if (name == "llvm.nvvm.isspacep.local")
      return Values{boolean(false)};
    if (name == "llvm.nvvm.rsqrt.approx.f")
      return Values{make<math::RsqrtOp>(op.getArgs().front())};
    if (name == "llvm.nvvm.read.ptx.sreg.dynamic_smem_size")
      return Values{castInteger(make<memref::DimOp>(dynamicSharedMemory(), 0),
                                getI32Type())};
    return std::nullopt;
  }

  std::optional<Values> run(LLVM::CallOp op) {
    auto address = op.getCallee()
                       ? nullptr
                       : op.getOperand(0).getDefiningOp<LLVM::AddressOfOp>();
    StringRef name = address ? address.getGlobalName() : "";
    ValueRange arguments = op.getArgOperands();
    if (name == "vprintf")
      return Values{call("heddlePtxPrintf",
                         concat({where(), i32(site), arguments}),
                         getI32Type())};
    if (name == "__assertfail")
      return runVoid("heddlePtxAssertFail",
                     concat({where(), i32(site), arguments.drop_back()}));
    if (!name.consume_front("__nv_"))
      return std::nullopt;

    name.consume_front("fast_");
    Type type = arguments.front().getType();
    name = name.drop_back(type.isF32() ? 1 : 0);
    std::string opName = name == "fmod"  ? "arith.remf"
                         : name == "pow" ? "math.powf"
                                         : ("math." + name).str();
    return Values(
        OpBuilder::create(getLoc(), getStringAttr(opName), arguments, type)
            ->getResults());
  }

  int64_t site;
};
} // namespace

LogicalResult heddle::emulateInstructions(gpu::GPUModuleOp device) {
  for (auto [site, op] : llvm::enumerate(collect<Operation *>(device))) {
    auto intrinsic = dyn_cast<LLVM::CallIntrinsicOp>(op);
    bool isNvvm =
        isa<NVVM::NVVMDialect>(op->getDialect()) ||
        (intrinsic && intrinsic.getIntrin().starts_with("llvm.nvvm."));
    if (!isNvvm && !isa<LLVM::CallOp>(op))
      continue;
    if (std::optional<Values> results =
            Emulator(op, static_cast<int64_t>(site)).emulate(op))
      replaceOp(op, *results);
    else if (isNvvm)
      return op->emitError()
             << "Heddle cannot emulate this '" << op->getName() << "'";
  }
  return success();
}
