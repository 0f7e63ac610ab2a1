// Turns a nest of parallel loops into a launch.

#include "Mapping.h"
#include "Accumulators.h"
#include "Teamwork.h"
#include "heddle/Loops/Passes.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/Reductions.h"

using namespace mlir;
using namespace heddle;

static constexpr int64_t kBlockThreads = 256;

void heddle::buildLaunch(CodeBuilder &b, Value blocks,
                         std::array<int64_t, 3> threads,
                         function_ref<void(Value, Values)> body) {
  Value one = b.index(1);
  Values sizes =
      llvm::map_to_vector(threads, [&](int64_t size) { return b.index(size); });
  auto build = [&] {
    auto launch =
        b.make<gpu::LaunchOp>(blocks, one, one, sizes[0], sizes[1], sizes[2]);
    launch->setAttr(kOffloadedAttr, b.getUnitAttr());
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&launch.getBody().front());
    gpu::KernelDim3 ids = launch.getThreadIds();
    body(launch.getBlockIds().x, {ids.x, ids.y, ids.z});
    b.make<gpu::TerminatorOp>();
  };
  // Other runtimes refuse an empty grid.
  Value hasBlocks = b.compare(Predicate::ne, blocks, 0);
  matchPattern(hasBlocks, m_One()) ? build() : b.ifThen(hasBlocks, build);
}

Values heddle::delinearize(CodeBuilder &b, Value number, ValueRange sizes) {
  Values digits(sizes.size());
  for (size_t dim = sizes.size() - 1; dim > 0; --dim) {
    // An empty grid runs nothing, and this shows that there is no division by
    // zero.
    Value size = b.createOrFold<arith::MaxUIOp>(sizes[dim], b.index(1));
    digits[dim] = b.urem(number, size);
    number = b.udiv(number, size);
  }
  digits[0] = number;
  return digits;
}

Value heddle::divideUp(CodeBuilder &b, Value count, int64_t divisor) {
  return b.udiv(b.add(count, divisor - 1), divisor);
}

Value heddle::multiplyAll(CodeBuilder &b, ValueRange factors) {
  Value product = b.index(1);
  for (Value factor : factors)
    product = b.mul(product, factor);
  return product;
}

bool heddle::dependsOn(Value value, Loop loop) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i)
    if (Operation *op = sources[i].getDefiningOp(); op && loop->isAncestor(op))
      op->walk([&](Operation *inner) {
        sources.insert_range(inner->getOperands());
      });
  return sources.contains(loop.getInductionVar());
}

/// Whether `index` is the loop's counter plus something that it does not
/// change.
static bool followsCounter(Value index, Loop loop) {
  Operation *op = index.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp>(op))
    return followsCounter(op->getOperand(0), loop);
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return index == loop.getInductionVar();
  return followsCounter(
      op->getOperand(dependsOn(op->getOperand(0), loop) ? 0 : 1), loop);
}

Value heddle::getContiguousIndex(MemRefType type, ValueRange indices) {
  if (type.isStrided())
    for (auto [index, stride] :
         llvm::reverse(llvm::zip(indices, type.getStridesAndOffset().first)))
      if (stride == 1)
        return index;
  return indices.back();
}

bool heddle::isContiguous(Operation *op, Loop loop) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<memref::LoadOp, memref::StoreOp>([&](auto access) {
        return !access.getIndices().empty() &&
               followsCounter(getContiguousIndex(access.getMemRefType(),
                                                 access.getIndices()),
                              loop);
      })
      .Default(false);
}

int64_t heddle::countContiguous(Loop loop) {
  constexpr int kBitsPerLevel = 3, kMaxBits = 45;
  int64_t count = 0;
  loop.walk([&](Operation *op) {
    if (!isContiguous(op, loop))
      return;
    int bits = 0;
    while ((op = op->getParentOfType<Loop>()))
      bits += kBitsPerLevel;
    count += int64_t{1} << std::min(bits, kMaxBits);
  });
  return count;
}

/// The least power of two that covers `count`, up to `most`.
static int64_t fitThreads(Value count, int64_t most) {
  return llvm::PowerOf2Ceil(
      std::clamp<int64_t>(getConstantIntValue(count).value_or(most), 1, most));
}

void heddle::mapToThreads(ArrayRef<Loop> band, const Device &device) {
  CodeBuilder b(band.front());
  Values counts = llvm::map_to_vector(
      band, [&](Loop loop) { return countRounds(b, loop); });
  // Neighbouring threads take neighbouring elements.
  SmallVector<size_t> order =
      llvm::to_vector(llvm::reverse(llvm::seq(band.size())));
  auto scores = llvm::map_to_vector(band, countContiguous);
  llvm::stable_sort(order,
                    [&](size_t x, size_t y) { return scores[x] > scores[y]; });

  SmallVector<int64_t> tile(band.size(), 1);
  std::array<int64_t, 3> threads = {1, 1, 1};
  int64_t used = 1;
  for (auto [axis, dim] : llvm::enumerate(order)) {
    // A GPU's block should have several rows, which share their cache lines.
    bool leavesRows = axis == 0 && band.size() > 1 && !device.isCpu();
    int64_t room = axis >= threads.size() ? 1
                   : axis == 2            ? abi::kMaxGpuBlockZ
                                          : abi::kMaxBlockThreads;
    tile[dim] = dim < device.tile.size()
                    ? device.tile[dim]
                    : fitThreads(counts[dim],
                                 std::clamp<int64_t>(
                                     (leavesRows ? 64 : kBlockThreads) / used,
                                     1, room));
    if (axis < threads.size())
      used *= threads[axis] =
          std::min({tile[dim], room, abi::kMaxBlockThreads / used});
  }

  Values tiles;
  for (auto [count, size] : llvm::zip(counts, tile))
    tiles.push_back(divideUp(b, count, size));
  buildLaunch(
      b, multiplyAll(b, tiles), threads, [&](Value block, const Values &ids) {
        Values corner = delinearize(b, block, tiles);
        Values counters(band.size());
        auto visit = [&](this auto &self, size_t axis) -> void {
          if (axis-- == 0)
            return (void)copyBody(b, band, counters);
          size_t dim = order[axis];
          auto visitPoint = [&](Value offset) {
            Value round = b.add(b.mul(corner[dim], tile[dim]), offset);
            bool isWhole =
                tile[dim] == 1 ||
                getConstantIntValue(counts[dim]).value_or(1) % tile[dim] == 0;
            auto enter = [&] {
              counters[dim] = getCounter(b, band[dim], round);
              self(axis);
            };
            isWhole ? enter()
                    : b.ifThen(b.compare(Predicate::slt, round, counts[dim]),
                               enter);
          };
          bool hasThreads = axis < threads.size();
          Value own = hasThreads ? ids[axis] : b.index(0);
          int64_t step = hasThreads ? threads[axis] : 1;
          step == tile[dim]
              ? visitPoint(own)
              : b.forEach(own, b.index(tile[dim]), step, visitPoint);
        };
        visit(band.size());
      });
  band.front()->erase();
}

/// The threads that share the loops of `plan`.
static int64_t pickThreads(const Teamwork &plan, const Device &device,
                           size_t position) {
  if (position < device.tile.size())
    return std::min(device.tile[position], abi::kMaxBlockThreads);
  return std::clamp<int64_t>(llvm::PowerOf2Ceil(plan.getMostRounds() / 4),
                             abi::kSubgroupSize, kBlockThreads);
}

bool heddle::mapToBlocks(ArrayRef<Loop> band, const Device &device) {
  Loop last = band.back();
  std::optional<Teamwork> plan = Teamwork::plan(*last.getBody());
  if (!plan || plan->getContiguous() <= *llvm::max_element(llvm::map_to_vector(
                                            band, countContiguous)))
    return false;
  int64_t threads = pickThreads(*plan, device, band.size());
  CodeBuilder b(band.front());
  Values counts = llvm::map_to_vector(
      band, [&](Loop loop) { return countRounds(b, loop); });
  buildLaunch(b, multiplyAll(b, counts), {threads, 1, 1},
              [&](Value block, const Values &ids) {
                plan->apply(ids[0], threads);
                Values counters = delinearize(b, block, counts);
                for (auto [loop, counter] : llvm::zip(band, counters))
                  counter = getCounter(b, loop, counter);
                copyBody(b, band, counters);
              });
  band.front()->erase();
  return true;
}

void heddle::mapReduction(Loop loop, const Device &device) {
  // Enough to fill a GPU. The number depends on nothing but the loop, and so do
  // the bits of the result.
  constexpr int64_t kMaxBlocks = 1024;
  constexpr int64_t kLeastRoundsPerThread = 16;
  dropOverflowFlags(loop);
  auto kinds = llvm::map_to_vector(
      llvm::seq(loop.getNumResults()),
      [&](unsigned position) { return Reduction::find(loop, position)->kind; });
  std::optional<Teamwork> plan = Teamwork::plan(*loop.getBody());
  bool sharesInner = plan && plan->getContiguous() > countContiguous(loop);
  int64_t threads = sharesInner ? pickThreads(*plan, device, 1)
                    : device.tile.empty()
                        ? kBlockThreads
                        : std::min(device.tile[0], abi::kMaxBlockThreads);

  CodeBuilder b(loop);
  Value count = countRounds(b, loop);
  int64_t grain = sharesInner ? 1 : threads * kLeastRoundsPerThread;
  Value share = b.mul(b.createOrFold<arith::MaxSIOp>(
                          divideUp(b, count, grain * kMaxBlocks), b.index(1)),
                      grain);
  Value blocks = b.udiv(b.add(b.add(count, share), -1), share);
  Values parts =
      llvm::map_to_vector(loop.getResultTypes(), [&](Type type) -> Value {
        return b.make<memref::AllocOp>(MemRefType::get(kMaxBlocks, type));
      });

  buildLaunch(b, blocks, {threads, 1, 1}, [&](Value block, const Values &ids) {
    if (sharesInner)
      plan->apply(ids[0], threads);
    Value first = b.mul(block, share);
    Value end = b.make<arith::MinSIOp>(b.add(first, share), count);
    Values starts;
    for (auto [kind, type] : llvm::zip(kinds, loop.getResultTypes()))
      starts.push_back(getNeutral(b, kind, type));
    Values totals = b.forLoop(
        sharesInner ? first : b.add(first, ids[0]), end,
        b.index(sharesInner ? 1 : threads), starts,
        [&](Value round, ValueRange carried) {
          return copyBody(b, loop, getCounter(b, loop, round), carried);
        });
    for (auto [total, kind] : llvm::zip(totals, kinds))
      total = sharesInner ? total : reduceOverBlock(b, kind, total);
    b.ifThen(b.compare(Predicate::eq, ids[0], 0), [&] {
      for (auto [total, part] : llvm::zip(totals, parts))
        b.make<memref::StoreOp>(total, part, block);
    });
  });

  Values results = b.forLoop(
      b.index(0), blocks, b.index(1), loop.getInitArgs(),
      [&](Value block, ValueRange totals) {
        Values next;
        for (auto [total, kind, part] : llvm::zip(totals, kinds, parts))
          next.push_back(
              combine(b, kind, total, b.make<memref::LoadOp>(part, block)));
        return next;
      });
  for (Value part : parts)
    b.make<memref::DeallocOp>(part);
  replaceOp(loop, results);
}
