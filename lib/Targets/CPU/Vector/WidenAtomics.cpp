// Combines the atomics that all lanes aim at one element.

#include "Widener.h"
#include "heddle/Support/Atomics.h"
#include "heddle/Support/Reductions.h"

using namespace mlir;
using namespace heddle;

/// For the kinds whose order does not show in the sum.
static std::optional<gpu::AllReduceOperation>
getReduction(LLVM::AtomicBinOp kind) {
  using enum gpu::AllReduceOperation;
  using Native = LLVM::AtomicBinOp;
  static constexpr std::pair<Native, gpu::AllReduceOperation> kKinds[] = {
      {Native::add, ADD},    {Native::_and, AND},  {Native::_or, OR},
      {Native::_xor, XOR},   {Native::max, MAXSI}, {Native::min, MINSI},
      {Native::umax, MAXUI}, {Native::umin, MINUI}};
  for (auto [native, reduction] : kKinds)
    if (native == kind)
      return reduction;
  return std::nullopt;
}

/// Each lane sees the result of the lanes before it, as if they had taken
/// turns.
Value Widener::emitCombined(LLVM::AtomicRMWOp op, gpu::AllReduceOperation kind,
                            Value mask) {
  Value identity = getIdentity(b, kind, vectorOf(op.getType()));
  Value sums = vector(op.getVal());
  if (mask)
    sums = b.select(mask, sums, identity);
  auto shiftUp = [&](Value lanes, int64_t distance) -> Value {
    return b.make<vector::ShuffleOp>(
        identity, lanes,
        llvm::to_vector(llvm::seq(width - distance, 2 * width - distance)));
  };
  for (int64_t distance = 1; distance < width; distance *= 2)
    sums = combine(b, kind, sums, shiftUp(sums, distance));
  Value total = b.make<vector::ExtractOp>(sums, width - 1);
  Operation *single = b.clone(*op);
  single->setOperands({scalar(op.getPtr()), total});
  return combine(b, kind, broadcast(single->getResult(0)), shiftUp(sums, 1));
}

/// Float sums round at each step, so the lanes do take turns, but in a
/// register.
Value Widener::emitCombinedFloatSum(LLVM::AtomicRMWOp op, Value mask) {
  Type type = op.getType();
  Value terms = b.spill(vector(op.getVal()));
  Value seen = b.stackSlot(vectorOf(type));
  updateByExchange(b, scalar(op.getPtr()), type, [&](Value old) {
    return forEachLane(
               mask, old,
               [&](Value lane, ValueRange sum) -> Values {
                 b.store(sum[0], b.advance(seen, type, lane));
                 return {b.make<arith::AddFOp>(
                     sum[0], b.load(type, b.advance(terms, type, lane)))};
               })
        .front();
  });
  return b.load(vectorOf(type), seen);
}

Values Widener::emitAtomic(LLVM::AtomicRMWOp op, Value mask) {
  std::optional<gpu::AllReduceOperation> kind = getReduction(op.getBinOp());
  if (!shapes[op.getPtr()].isSurelyUniform() || op.getVolatile_() ||
      !isScalar(op.getType()) ||
      (!kind && op.getBinOp() != LLVM::AtomicBinOp::fadd))
    return emitSlowly(op, mask);
  return {kind ? emitCombined(op, *kind, mask)
               : emitCombinedFloatSum(op, mask)};
}
