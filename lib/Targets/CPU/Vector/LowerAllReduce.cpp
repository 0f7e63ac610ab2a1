// Accumulates gpu.all_reduce lane by lane, and reduces once for the block.

#include "BlockCode.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/Reductions.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERALLREDUCE
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr int64_t kLanes = abi::kSubgroupSize;

/// Returns the block's result. Each use of the accumulators resets them.
static Value reduceByKind(CodeBuilder &b, gpu::AllReduceOp op,
                          gpu::AllReduceOperation kind) {
  Type type = op.getType();
  auto lanes = VectorType::get(kLanes, type);
  Value totals = makeBlockBuffer(b, type, kLanes);
  auto reset = [&](CodeBuilder &at) {
    at.store(getIdentity(at, kind, lanes), totals);
  };
  initializeBlockBuffer(totals, reset);

  Value mine = b.advance(totals, type, b.make<LaneOp>());
  b.store(combine(b, op, b.load(type, mine), op.getValue()), mine);
  return b
      .region<OnceOp>(type,
                      [&] {
                        Value total = reduceLanes(b, op, b.load(lanes, totals));
                        reset(b);
                        return Values{total};
                      })
      .front();
}

/// A region has no identity, so each accumulator has a flag for being in use.
static Value reduceByRegion(CodeBuilder &b, gpu::AllReduceOp op) {
  Type type = op.getType();
  Type flag = b.getI1Type();
  Value totals = makeBlockBuffer(b, type, kLanes);
  Value flags = makeBlockBuffer(b, flag, kLanes);
  auto reset = [&](CodeBuilder &at) {
    at.store(at.zero(VectorType::get(kLanes, flag)), flags);
  };
  initializeBlockBuffer(flags, reset);
  auto accumulate = [&](Value lane, Value value) {
    Value total = b.advance(totals, type, lane);
    Value inUse = b.advance(flags, flag, lane);
    Values next = b.ifElse(
        b.load(flag, inUse), type,
        [&] { return Values{combine(b, op, b.load(type, total), value)}; },
        [&] { return Values{value}; });
    b.store(next.front(), total);
    b.store(b.boolean(true), inUse);
  };

  accumulate(b.make<LaneOp>(), op.getValue());
  return b
      .region<OnceOp>(
          type,
          [&] {
            // Lanes 31 to 16 go into 15 to 0, then 15 to 8 into 7 to 0...
            b.forEach(b.index(1), b.index(kLanes), 1, [&](Value step) {
              Value from = b.sub(b.index(kLanes), step);
              Value half = b.make<arith::ShRUIOp>(
                  b.index(INT64_MIN), b.make<math::CountLeadingZerosOp>(from));
              b.ifThen(b.load(flag, b.advance(flags, flag, from)), [&] {
                accumulate(b.sub(from, half),
                           b.load(type, b.advance(totals, type, from)));
              });
            });
            reset(b);
            return Values{b.load(type, totals)};
          })
      .front();
}

namespace {
struct LowerAllReducePass
    : heddle::impl::LowerAllReduceBase<LowerAllReducePass> {
  void runOnOperation() override {
    for (auto op : collect<gpu::AllReduceOp>(getOperation())) {
      CodeBuilder b(op);
      std::optional<gpu::AllReduceOperation> kind = op.getOp();
      // Where the order shows in the result, lanes must be the subgroup's.
      if (!kind || isa<FloatType>(op.getType()))
        b.make<SubgroupBarrierOp>();
      replaceOp(op, kind ? reduceByKind(b, op, *kind) : reduceByRegion(b, op));
    }
  }
};
} // namespace
