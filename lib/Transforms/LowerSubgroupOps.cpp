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

namespace {
struct LaneBuilder : CodeBuilder {
  LaneBuilder(Operation *op, int64_t size) : CodeBuilder(op), size(size) {}

  Value lane() { return castInteger(laneId(size), getI32Type()); }
  Value exchange(Value value, Value lane, int64_t validLanes) {
    return make<ExchangeOp>(value, urem(lane, size), validLanes);
  }

  int64_t size;
};
} // namespace

static Values lower(LaneBuilder &b, gpu::ShuffleOp op) {
  Value lane = b.lane();
  Value first = b.i32(0);
  // The dialect leaves open what the lanes past the width get. The upper half
  // of 64 gets what it would as a subgroup of 32.
  if (b.size > abi::kSubgroupSize)
    first =
        b.select(b.compare(Predicate::ule, op.getWidth(), abi::kSubgroupSize),
                 b.bitAnd(lane, abi::kSubgroupSize), first);
  lane = b.sub(lane, first);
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
  Value width = b.createOrFold<arith::MinUIOp>(op.getWidth(), b.i32(b.size));
  Value valid = b.make<arith::AndIOp>(b.compare(Predicate::ult, lane, width),
                                      b.compare(Predicate::ult, source, width));
  // As on NVIDIA, a lane without a source keeps its own value.
  Value result = b.exchange(
      op.getValue(), b.add(b.select(valid, source, lane), first), b.size);
  int64_t offset = getConstantIntValue(op.getOffset()).value_or(-1);
  if (getConstantIntValue(width) == b.size && offset >= 0 && offset < b.size)
    result.getDefiningOp()->setAttr(
        kShuffleAttr,
        b.getDenseI64ArrayAttr({std::to_underlying(op.getMode()), offset}));
  return {result, b.bitAnd(valid, b.compare(Predicate::eq, first, 0))};
}

static Values lower(LaneBuilder &b, gpu::RotateOp op) {
  Value lane = b.lane();
  int64_t width = op.getWidth();
  Value source = b.add(b.urem(b.add(lane, op.getOffset()), width),
                       b.sub(lane, b.urem(lane, width)));
  return {b.exchange(op.getValue(), source, width),
          b.compare(Predicate::ult, lane, width)};
}

static Values lower(LaneBuilder &b, gpu::SubgroupBroadcastOp op) {
  Value source = op.getLane();
  if (!source)
    source = b.make<gpu::SubgroupReduceOp>(
        b.lane(), gpu::AllReduceOperation::MINUI, /*uniform=*/false);
  return {b.exchange(op.getSrc(), source, b.size)};
}

static Values lower(LaneBuilder &b, gpu::LaneIdOp) {
  return {b.laneId(b.size)};
}

static Values lower(LaneBuilder &b, gpu::SubgroupIdOp) {
  return {b.subgroupId(b.size)};
}

static Values lower(LaneBuilder &b, gpu::SubgroupSizeOp) {
  return {b.index(b.size)};
}

static Values lower(LaneBuilder &b, gpu::NumSubgroupsOp) {
  Values sizes = b.xyz<gpu::BlockDimOp>();
  Value threads = b.mul(b.mul(sizes[0], sizes[1]), sizes[2]);
  return {b.udiv(b.add(threads, b.size - 1), b.size)};
}

static Values lower(LaneBuilder &b, gpu::GlobalIdOp op) {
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

static Values lower(LaneBuilder &b, gpu::ClusterIdOp op) {
  return divideByCluster<gpu::BlockIdOp, arith::DivUIOp>(b, op.getDimension());
}

static Values lower(LaneBuilder &b, gpu::ClusterBlockIdOp op) {
  return divideByCluster<gpu::BlockIdOp, arith::RemUIOp>(b, op.getDimension());
}

static Values lower(LaneBuilder &b, gpu::ClusterDimOp op) {
  return divideByCluster<gpu::GridDimOp, arith::DivUIOp>(b, op.getDimension());
}

/// With 32 lanes or more, a width that is too large means all of them.
static LogicalResult verifyWidths(gpu::GPUModuleOp module, int64_t size) {
  if (size >= abi::kSubgroupSize)
    return success();
  auto verify = [&](Operation *op, int64_t lanes) -> LogicalResult {
    if (lanes <= size)
      return success();
    return op->emitError() << "'" << op->getName() << "' needs " << lanes
                           << " lanes, but a subgroup has " << size;
  };
  auto verifyAtRunTime = [&](Operation *op, Value lanes) {
    if (std::optional<int64_t> known = getConstantIntValue(lanes))
      return verify(op, *known);
    CodeBuilder b(op);
    b.make<cf::AssertOp>(b.compare(Predicate::ule, lanes, size),
                         "this needs more lanes than a subgroup's " +
                             std::to_string(size));
    return success();
  };
  for (Operation *op : collect<Operation *>(module)) {
    auto shuffle = dyn_cast<gpu::ShuffleOp>(op);
    auto rotate = dyn_cast<gpu::RotateOp>(op);
    auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op);
    if ((shuffle && failed(verifyAtRunTime(op, shuffle.getWidth()))) ||
        (rotate && failed(verify(op, rotate.getWidth()))) ||
        (broadcast && broadcast.getLane() &&
         failed(
             verifyAtRunTime(op, CodeBuilder(op).add(broadcast.getLane(), 1)))))
      return failure();
  }
  return success();
}

namespace {
struct LowerSubgroupOpsPass
    : heddle::impl::LowerSubgroupOpsBase<LowerSubgroupOpsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(verifyClusters(getOperation(), subgroupSize)) ||
        failed(verifyWidths(getOperation(), subgroupSize)))
      return signalPassFailure();
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp,
                gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp,
                gpu::NumSubgroupsOp, gpu::GlobalIdOp, gpu::ClusterIdOp,
                gpu::ClusterBlockIdOp, gpu::ClusterDimOp>([&](auto typed) {
            LaneBuilder b(typed, subgroupSize);
            replaceOp(typed, lower(b, typed));
          });
  }
};
} // namespace
