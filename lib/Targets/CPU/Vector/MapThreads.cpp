// Turns heddle.threads into loops over groups of lanes.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/CPU/Passes.h"

#include <numeric>

namespace heddle {
#define GEN_PASS_DEF_MAPTHREADS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
/// How the threads of a block are dealt out to SIMD lanes.
struct Layout {
  int64_t width;
  /// Each group of lanes lies in one row of the block, so y and z are uniform.
  /// Otherwise groups take consecutive threads, whatever their rows.
  bool byRows;
};
} // namespace

/// Shorter rows would leave too many lanes idle.
static constexpr int64_t kMinRowLength = 8;

static Layout chooseLayout(gpu::GPUFuncOp kernel) {
  constexpr int64_t kFull = abi::kSubgroupSize;
  auto fitting = [&](int64_t threads) {
    return threads ? std::min<int64_t>(kFull, llvm::PowerOf2Ceil(threads))
                   : kFull;
  };
  BlockSize size = BlockSize::of(kernel);
  int64_t row = size.dims[0];
  if ((size.dims[1] == 1 && size.dims[2] == 1) || (row && row % kFull == 0))
    return {fitting(row), true};
  if (findOp(kernel, isSubgroupOp) || (row && row < kMinRowLength))
    return {fitting(size.threads()), false};
  int64_t dividing = std::gcd(row, kFull);
  return {dividing >= kMinRowLength ? dividing : fitting(row), true};
}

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

/// Copies the region's code for the thread with the given ids.
static void copyThread(CodeBuilder &b, ThreadsOp region, ValueRange ids,
                       Value index, Value lane) {
  b.inlineCopy(region.getRegion(), {});
  for (Operation *op : collect<Operation *>(b.getBlock()->getParentOp())) {
    if (auto id = dyn_cast<gpu::ThreadIdOp>(op))
      replaceOp(op, ids[llvm::to_underlying(id.getDimension())]);
    else if (isThreadId(op))
      replaceOp(op, isa<LaneOp>(op) ? lane : index);
  }
}

/// Calls `body` with positions below `count`, as far as `busy` at least.
static void buildGroups(CodeBuilder &b, Value count, Value busy, int64_t width,
                        function_ref<void(Value position, Value lane)> body) {
  b.forEach(b.index(0), busy, width, [&](Value first) {
    auto lanes = b.make<LanesOp>(width);
    OpBuilder::InsertionGuard guard(b);
    Value lane =
        b.createBlock(&lanes.getRegion(), {}, b.getIndexType(), b.getLoc())
            ->getArgument(0);
    Value position = b.add(first, lane);
    if (getConstantIntValue(count).value_or(1) % width == 0)
      body(position, lane);
    else
      b.ifThen(b.compare(Predicate::ult, position, count),
               [&] { body(position, lane); });
    b.make<YieldOp>();
  });
}

static void map(ThreadsOp region, BlockSize size, Layout layout) {
  CodeBuilder b(region);
  Values sizes = b.xyz<gpu::BlockDimOp>();
  for (auto [value, known] : llvm::zip(sizes, size.dims))
    if (known)
      value = b.index(known);

  if (layout.byRows) {
    Value busy = getBusyThreads(b, region, sizes[0]);
    b.forEach(b.index(0), sizes[2], 1, [&](Value z) {
      b.forEach(b.index(0), sizes[1], 1, [&](Value y) {
        buildGroups(b, sizes[0], busy, layout.width, [&](Value x, Value lane) {
          copyThread(b, region, {x, y, z}, b.linearize({x, y, z}, sizes), lane);
        });
      });
    });
  } else {
    Value count = b.mul(b.mul(sizes[0], sizes[1]), sizes[2]);
    buildGroups(b, count, count, layout.width, [&](Value index, Value lane) {
      Value row = b.udiv(index, sizes[0]);
      Value y = size.dims[2] == 1 ? row : b.urem(row, sizes[1]);
      copyThread(b, region, {b.urem(index, sizes[0]), y, b.udiv(row, sizes[1])},
                 index, lane);
    });
  }
  region.erase();
}

namespace {
struct MapThreadsPass : heddle::impl::MapThreadsBase<MapThreadsPass> {
  void runOnOperation() override {
    gpu::GPUFuncOp kernel = getOperation();
    Layout layout = chooseLayout(kernel);
    for (ThreadsOp region : collect<ThreadsOp>(kernel))
      map(region, BlockSize::of(kernel), layout);
    // Outside the loops over threads, everything runs once.
    for (OnceOp once : collect<OnceOp>(kernel))
      replaceOp(once, CodeBuilder(once).inlineCopy(once.getRegion(), {}));
  }
};
} // namespace
