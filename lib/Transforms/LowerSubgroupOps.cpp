// Leaves one way to read another lane, and few ids, for targets to know.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/Reductions.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERSUBGROUPOPS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static Value getLane(CodeBuilder &b) {
  return b.castInteger(b.laneId(), b.getI32Type());
}

static Value exchange(CodeBuilder &b, Value value, Value lane,
                      int64_t validLanes = abi::kSubgroupSize) {
  return b.make<ExchangeOp>(value, b.urem(lane, abi::kSubgroupSize),
                            validLanes);
}

static Values lower(CodeBuilder &b, gpu::ShuffleOp op) {
  Value lane = getLane(b);
  Value source = op.getOffset();
  switch (op.getMode()) {
  case gpu::ShuffleMode::XOR:
    source = b.make<arith::XOrIOp>(lane, op.getOffset());
    break;
  case gpu::ShuffleMode::UP:
    source = b.sub(lane, op.getOffset());
    break;
  case gpu::ShuffleMode::DOWN:
    source = b.add(lane, op.getOffset());
    break;
  case gpu::ShuffleMode::IDX:
    break;
  }
  Value width =
      b.createOrFold<arith::MinUIOp>(op.getWidth(), b.i32(abi::kSubgroupSize));
  Value valid = b.make<arith::AndIOp>(b.compare(Predicate::ult, lane, width),
                                      b.compare(Predicate::ult, source, width));
  // As on NVIDIA, a lane without a source keeps its own value.
  Value result = exchange(b, op.getValue(), b.select(valid, source, lane));
  int64_t offset = getConstantIntValue(op.getOffset()).value_or(-1);
  if (getConstantIntValue(width) == abi::kSubgroupSize && offset >= 0 &&
      offset < abi::kSubgroupSize)
    result.getDefiningOp()->setAttr(
        kShuffleAttr,
        b.getDenseI64ArrayAttr({std::to_underlying(op.getMode()), offset}));
  return {result, valid};
}

static Values lower(CodeBuilder &b, gpu::RotateOp op) {
  Value lane = getLane(b);
  int64_t width = op.getWidth();
  Value source = b.add(b.urem(b.add(lane, op.getOffset()), width),
                       b.sub(lane, b.urem(lane, width)));
  return {exchange(b, op.getValue(), source, width),
          b.compare(Predicate::ult, lane, width)};
}

static Values lower(CodeBuilder &b, gpu::SubgroupBroadcastOp op) {
  Value source = op.getLane();
  if (!source)
    source = b.make<gpu::SubgroupReduceOp>(
        getLane(b), gpu::AllReduceOperation::MINUI, /*uniform=*/false);
  return {exchange(b, op.getSrc(), source)};
}

static Values lower(CodeBuilder &b, gpu::LaneIdOp) { return {b.laneId()}; }

static Values lower(CodeBuilder &b, gpu::SubgroupIdOp) {
  return {b.subgroupId()};
}

static Values lower(CodeBuilder &b, gpu::SubgroupSizeOp) {
  return {b.index(abi::kSubgroupSize)};
}

static Values lower(CodeBuilder &b, gpu::NumSubgroupsOp) {
  Values sizes = b.xyz<gpu::BlockDimOp>();
  Value threads = b.mul(b.mul(sizes[0], sizes[1]), sizes[2]);
  return {b.udiv(b.add(threads, abi::kSubgroupSize - 1), abi::kSubgroupSize)};
}

static Values lower(CodeBuilder &b, gpu::GlobalIdOp op) {
  gpu::Dimension dim = op.getDimension();
  Value block = b.make<gpu::BlockIdOp>(dim);
  Value first = b.mul(block, b.make<gpu::BlockDimOp>(dim));
  return {b.add(first, b.make<gpu::ThreadIdOp>(dim))};
}

/// The outer op `OuterOp`, in blocks, divided by the cluster's size.
template <typename OuterOp, typename DivideOp>
static Values divideByCluster(CodeBuilder &b, gpu::Dimension dim) {
  Value blocks = b.make<OuterOp>(dim);
  return {b.make<DivideOp>(blocks, b.make<gpu::ClusterDimBlocksOp>(dim))};
}

static Values lower(CodeBuilder &b, gpu::ClusterIdOp op) {
  return divideByCluster<gpu::BlockIdOp, arith::DivUIOp>(b, op.getDimension());
}

static Values lower(CodeBuilder &b, gpu::ClusterBlockIdOp op) {
  return divideByCluster<gpu::BlockIdOp, arith::RemUIOp>(b, op.getDimension());
}

static Values lower(CodeBuilder &b, gpu::ClusterDimOp op) {
  return divideByCluster<gpu::GridDimOp, arith::DivUIOp>(b, op.getDimension());
}

namespace {
struct LowerSubgroupOpsPass
    : heddle::impl::LowerSubgroupOpsBase<LowerSubgroupOpsPass> {
  void runOnOperation() override {
    if (failed(verifyClusters(getOperation(), abi::kSubgroupSize)))
      return signalPassFailure();
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp,
                gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp,
                gpu::NumSubgroupsOp, gpu::GlobalIdOp, gpu::ClusterIdOp,
                gpu::ClusterBlockIdOp, gpu::ClusterDimOp>([](auto typed) {
            CodeBuilder b(typed);
            replaceOp(typed, lower(b, typed));
          });
  }
};
} // namespace
