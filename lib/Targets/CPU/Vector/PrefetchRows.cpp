// Prefetches the rows of the tile that comes next.

#include "BlockCode.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PREFETCHROWS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// For fewer rows, a prefetch costs more than it gains.
static constexpr uint64_t kRowsThatHardwareFollows = 16;

namespace {
/// Computes values again, as they will be when a counter has moved on.
class Forecast {
public:
  Forecast(Operation *before, function_ref<Value(CodeBuilder &, Value)> advance)
      : b(before), advance(advance) {}

  /// Null if the value changes in a way that cannot be told ahead.
  Value get(Value value) {
    if (auto known = values.find(value); known != values.end())
      return known->second;
    Value next = advance(b, value);
    if (!next)
      next = compute(value);
    return values[value] = next;
  }

private:
  Value compute(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op)
      return value;
    Values operands =
        llvm::map_to_vector(op->getOperands(), [&](Value v) { return get(v); });
    if (llvm::equal(operands, op->getOperands()))
      return value;
    if (!isFreeToRun(op) || llvm::is_contained(operands, Value()))
      return {};
    Operation *copy = b.clone(*op);
    copy->setOperands(operands);
    dropPromises(copy);
    return copy->getResult(cast<OpResult>(value).getResultNumber());
  }

  CodeBuilder b;
  function_ref<Value(CodeBuilder &, Value)> advance;
  DenseMap<Value, Value> values;
};
} // namespace

static bool isRowOfTile(const Access &access) {
  return !access.isStore &&
         getRootPointer(access.pointer).getDefiningOp<BasePointerOp>() &&
         getThreadStride(access.pointer, gpu::Dimension::x) ==
             getByteSize(access.type) &&
         getThreadStride(access.pointer, gpu::Dimension::y) != 0 &&
         !access.op->getParentOfType<SerialOp>();
}

/// The next tile belongs to the next round of a loop around barriers, if there
/// is one, and else to the next block.
static void prefetch(const Access &access, BlockSize size) {
  uint64_t rows = size.dims[1];
  auto loop = access.op->getParentOfType<scf::ForOp>();
  for (; loop && !hasBlockSync(loop);
       loop = loop->getParentOfType<scf::ForOp>())
    rows = llvm::SaturatingMultiply(
        rows,
        loop.getStaticTripCount().value_or(APInt(1, 1)).getLimitedValue());
  if (!loop && rows <= kRowsThatHardwareFollows)
    return;
  auto advance = [&](CodeBuilder &b, Value value) {
    if (loop)
      return value == loop.getInductionVar() ? b.add(value, loop.getStep())
                                             : Value();
    auto id = value.getDefiningOp<gpu::BlockIdOp>();
    return id && id.getDimension() == gpu::Dimension::x ? b.add(value, 1)
                                                        : Value();
  };
  Value next = Forecast(access.op, advance).get(access.pointer);
  constexpr int32_t kAllCaches = 3;
  constexpr int32_t kData = 1;
  if (next && next != access.pointer)
    CodeBuilder(access.op).make<LLVM::Prefetch>(next, /*rw=*/0, kAllCaches,
                                                kData);
}

namespace {
struct PrefetchRowsPass : heddle::impl::PrefetchRowsBase<PrefetchRowsPass> {
  void runOnOperation() override {

    // An access near an earlier one mostly shares its lines.
    SmallVector<LinearForm> done;
    for (const Access &access : collectAccesses(getOperation())) {
      if (!isRowOfTile(access))
        continue;
      LinearForm form = LinearForm::of(access.pointer);
      if (llvm::any_of(done, [&](const LinearForm &other) {
            return other.terms == form.terms;
          }))
        continue;
      done.push_back(form);
      prefetch(access, BlockSize::of(getOperation()));
    }
  }
};
} // namespace
