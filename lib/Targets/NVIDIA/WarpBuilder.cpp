// Builds the warp instructions of NVVM.

#include "WarpBuilder.h"
#include "heddle/Runtime/Abi.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace heddle;

Value WarpBuilder::existingLanes() {
  if (BlockSize::of(getFunction()).isMultipleOf(abi::kSubgroupSize))
    return i32(-1);
  Value end = add(bitAnd(make<ThreadIndexOp>(), -abi::kSubgroupSize),
                  abi::kSubgroupSize);
  Value missing = castInteger(sub(end, threadCount()), getI32Type());
  return make<arith::ShRUIOp>(i32(-1), make<arith::MaxSIOp>(missing, i32(0)));
}

Value WarpBuilder::ballot(Value lanes, Value condition) {
  return make<NVVM::VoteSyncOp>(getI32Type(), lanes, condition,
                                NVVM::VoteSyncKind::ballot);
}

void WarpBuilder::barrier(bool isAligned) {
  if (isAligned)
    make<NVVM::Barrier0Op>();
  else
    intrinsic("llvm.nvvm.barrier.cta.sync.all", i32(0));
}

static NVVM::ShflKind toKind(gpu::ShuffleMode mode) {
  switch (mode) {
  case gpu::ShuffleMode::XOR:
    return NVVM::ShflKind::bfly;
  case gpu::ShuffleMode::UP:
    return NVVM::ShflKind::up;
  case gpu::ShuffleMode::DOWN:
    return NVVM::ShflKind::down;
  case gpu::ShuffleMode::IDX:
    return NVVM::ShflKind::idx;
  }
  llvm_unreachable("unknown shuffle mode");
}

Value WarpBuilder::shuffleWord(ExchangeOp op, Value word, Value lanes) {
  NVVM::ShflKind kind = NVVM::ShflKind::idx;
  Value operand = op.getLane();
  if (auto plain = op->getAttrOfType<DenseI64ArrayAttr>(kShuffleAttr)) {
    kind = toKind(static_cast<gpu::ShuffleMode>(plain[0]));
    operand = i32(plain[1]);
  }
  // The last lane that may be a source, or for `up` the first.
  Value clamp = i32(kind == NVVM::ShflKind::up ? 0 : abi::kSubgroupSize - 1);
  return make<NVVM::ShflOp>(word.getType(), lanes, word, operand, clamp, kind,
                            UnitAttr());
}

Value WarpBuilder::exchange(ExchangeOp op, Value lanes) {
  return moveByWords(op.getValue(),
                     [&](Value word) { return shuffleWord(op, word, lanes); });
}

Value WarpBuilder::reduce(gpu::SubgroupReduceOp op, Value lanes) {
  if (op->hasAttr(kBallotAttr))
    return lanes;
  using enum gpu::AllReduceOperation;
  using Native = NVVM::ReduxKind;
  static constexpr std::pair<gpu::AllReduceOperation, Native> kKinds[] = {
      {ADD, Native::ADD},       {AND, Native::AND},
      {OR, Native::OR},         {XOR, Native::XOR},
      {MINSI, Native::MIN},     {MAXSI, Native::MAX},
      {MINUI, Native::UMIN},    {MAXUI, Native::UMAX},
      {MINNUMF, Native::FMIN},  {MAXNUMF, Native::FMAX},
      {MINIMUMF, Native::FMIN}, {MAXIMUMF, Native::FMAX}};
  gpu::AllReduceOperation kind = op.getOp();
  const auto *native =
      llvm::find_if(kKinds, [&](auto entry) { return entry.first == kind; });
  return make<NVVM::ReduxOp>(op.getType(), op.getValue(), native->second, lanes,
                             /*abs=*/false,
                             /*nan=*/kind == MINIMUMF || kind == MAXIMUMF);
}

void WarpBuilder::lower(Operation *op, Value lanes) {
  if (auto typed = dyn_cast<ExchangeOp>(op))
    return replaceOp(op, exchange(typed, lanes));
  if (auto typed = dyn_cast<gpu::SubgroupReduceOp>(op))
    return replaceOp(op, reduce(typed, lanes));
  make<NVVM::SyncWarpOp>(lanes);
  op->erase();
}
