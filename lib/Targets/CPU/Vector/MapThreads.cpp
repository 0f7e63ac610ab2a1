// Turns heddle.threads into loops over groups of lanes.

#include "Interleaver.h"
#include "Layout.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_MAPTHREADS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isThreadX(Value value) {
  if (Operation *op = value.getDefiningOp();
      isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
      !value.getType().isIndex() &&
      value.getType().getIntOrFloatBitWidth() >= 16)
    value = op->getOperand(0);
  auto id = value.getDefiningOp<gpu::ThreadIdOp>();
  return id && id.getDimension() == gpu::Dimension::x;
}

/// Lowers `limit` to a thread id from which on `condition` is false.
static Value tighten(CodeBuilder &b, ThreadsOp region, Value condition,
                     Value limit) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return tighten(b, region, both.getRhs(),
                   tighten(b, region, both.getLhs(), limit));
  using enum arith::CmpIPredicate;
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || !isThreadX(compare.getLhs()) ||
      region.getRegion().isAncestor(compare.getRhs().getParentRegion()) ||
      !llvm::is_contained({eq, ult, ule, slt, sle}, compare.getPredicate()))
    return limit;
  Predicate predicate = compare.getPredicate();
  bool isSigned = predicate == slt || predicate == sle;
  Value bound = b.castInteger(compare.getRhs(), b.getIndexType(), isSigned);
  bound = isSigned ? b.createOrFold<arith::MinSIOp>(bound, limit)
                   : b.createOrFold<arith::MinUIOp>(bound, limit);
  if (predicate == ult || predicate == slt)
    return bound;
  return b.createOrFold<arith::MinSIOp>(b.add(bound, 1), limit);
}

/// How many threads of a row have anything to do.
static Value getBusyThreads(CodeBuilder &b, ThreadsOp region, Value row) {
  auto effects = llvm::make_filter_range(
      region.getBody()->without_terminator(),
      [](Operation &op) { return !wouldOpBeTriviallyDead(&op); });
  if (!llvm::hasSingleElement(effects))
    return row;
  auto guard = dyn_cast<scf::IfOp>(*effects.begin());
  if (!guard || guard.elseBlock())
    return row;
  return tighten(b, region, guard.getCondition(), row);
}

namespace {
class Mapper {
public:
  Mapper(ThreadsOp region, const ShapeAnalysis &shapes, int64_t vectorBits)
      : region(region), shapes(shapes), b(region), sizes(b.blockSizes()),
        layout(Layout::choose(region, shapes, vectorBits)) {}

  /// Emits the loops before the region, which it leaves.
  void run() {
    if (!layout.byRows) {
      Value count = b.mul(b.mul(sizes[0], sizes[1]), sizes[2]);
      return buildRow(count, count, {}, {});
    }
    Value busy = getBusyThreads(b, region, sizes[0]);
    b.forEach(b.index(0), sizes[2], 1, [&](Value z) {
      b.forEach(b.index(0), sizes[1], alongY(),
                [&](Value y) { buildRow(sizes[0], busy, y, z); });
    });
  }

private:
  int64_t alongX() { return static_cast<int64_t>(region.getInterleaveX()); }
  int64_t alongY() { return static_cast<int64_t>(region.getInterleaveY()); }

  /// Covers the positions below `count`, as far as `busy` at least.
  void buildRow(Value count, Value busy, Value y, Value z) {
    int64_t rest = layout.row % layout.width;
    // A last group with lanes past the end must mask them.
    if (!layout.row || (rest && layout.hasSubgroups && alongX() == 1))
      return b.forEach(b.index(0), busy, layout.width, [&](Value first) {
        buildGroups({first, y, z}, layout.width, 1, count);
      });
    Value whole = b.index(layout.row - rest);
    b.forEach(b.index(0), b.createOrFold<arith::MinSIOp>(busy, whole),
              layout.width * alongX(), [&](Value first) {
                buildGroups({first, y, z}, layout.width, alongX(), {});
              });
    if (rest)
      b.ifThen(b.compare(Predicate::sgt, busy, whole), [&] {
        if (layout.hasSubgroups)
          buildGroups({whole, y, z}, layout.width, 1, count);
        else
          buildGroups({whole, y, z}, rest, 1, {});
      });
  }

  ThreadIds getIds(Value position, Value y, Value z, Value lane) {
    if (layout.byRows)
      return {{position, y, z}, b.linearize({position, y, z}, sizes), lane};
    Value row = b.udiv(position, sizes[0]);
    bool isPlane = getConstantIntValue(sizes[2]) == 1;
    return {{b.urem(position, sizes[0]), isPlane ? row : b.urem(row, sizes[1]),
             b.udiv(row, sizes[1])},
            position,
            lane};
  }

  /// One heddle.lanes, for `groups` groups from `first` on in each interleaved
  /// row. Positions from `end` on, if it is given, are idle.
  void buildGroups(std::array<Value, 3> first, int64_t width, int64_t groups,
                   Value end) {
    auto lanes = b.make<LanesOp>(width);
    OpBuilder::InsertionGuard guard(b);
    Value lane =
        b.createBlock(&lanes.getRegion(), {}, b.getIndexType(), b.getLoc())
            ->getArgument(0);
    Value position = b.add(first[0], lane);
    SmallVector<ThreadIds> threads;
    for (int64_t row : llvm::seq(alongY()))
      for (int64_t group : llvm::seq(groups))
        threads.push_back(getIds(b.add(position, group * width),
                                 row ? b.add(first[1], row) : first[1],
                                 first[2], lane));
    auto body = [&] { emitInterleaved(b, region, shapes, threads); };
    if (end)
      b.ifThen(b.compare(Predicate::ult, position, end), body);
    else
      body();
    b.make<YieldOp>();
  }

  ThreadsOp region;
  const ShapeAnalysis &shapes;
  CodeBuilder b;
  Values sizes;
  Layout layout;
};

struct MapThreadsPass : heddle::impl::MapThreadsBase<MapThreadsPass> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUFuncOp kernel = getOperation();
    ShapeAnalysis shapes(kernel, ShapeAnalysis::Scope::Block);
    SmallVector<ThreadsOp> regions = collect<ThreadsOp>(kernel);
    for (ThreadsOp region : regions)
      Mapper(region, shapes, vectorBits).run();
    for (ThreadsOp region : regions)
      region.erase();
    // Outside the loops over threads, everything runs once.
    for (OnceOp once : collect<OnceOp>(kernel))
      replaceOp(once, CodeBuilder(once).inlineCopy(once.getRegion(), {}));
  }
};
} // namespace
