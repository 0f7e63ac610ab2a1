// Pieces of the lowering of memref atomics.

#include "heddle/Support/Atomics.h"

using namespace mlir;
using namespace heddle;

std::optional<LLVM::AtomicBinOp> heddle::getNativeKind(memref::AtomicRMWOp op) {
  using enum arith::AtomicRMWKind;
  using Native = LLVM::AtomicBinOp;
  static constexpr std::pair<arith::AtomicRMWKind, Native> kKinds[] = {
      {addi, Native::add},  {andi, Native::_and},   {ori, Native::_or},
      {xori, Native::_xor}, {assign, Native::xchg}, {maxs, Native::max},
      {mins, Native::min},  {maxu, Native::umax},   {minu, Native::umin},
      {addf, Native::fadd}};
  Type type = op.getType();
  // Bits that only pad the value must stay zero.
  if (type != getStorageType(type) ||
      (op.getKind() == addf && !type.isF32() && !type.isF64()))
    return std::nullopt;
  for (auto [kind, native] : kKinds)
    if (kind == op.getKind())
      return native;
  return std::nullopt;
}

Value heddle::updateByExchange(CodeBuilder &b, Value pointer, Type type,
                               Update update, AtomicMode mode) {
  int64_t bytes = getByteSize(type);
  Type bits = b.getIntegerType(8 * bytes);
  auto toBits = [&](Value value) -> Value {
    return isa<FloatType>(type) ? b.make<arith::BitcastOp>(bits, value)
                                : b.toStorage(value);
  };
  auto fromBits = [&](Value value) -> Value {
    return isa<FloatType>(type) ? b.make<arith::BitcastOp>(type, value)
                                : b.fromStorage(value, type);
  };
  auto attempt = [&](ValueRange expected) -> Values {
    Value outcome = b.make<LLVM::AtomicCmpXchgOp>(
        pointer, expected[0], toBits(update(fromBits(expected[0]))),
        mode.ordering,
        mode.ordering == LLVM::AtomicOrdering::monotonic
            ? mode.ordering
            : LLVM::AtomicOrdering::acquire,
        mode.scope);
    return {b.negate(b.make<LLVM::ExtractValueOp>(outcome, 1)),
            b.make<LLVM::ExtractValueOp>(outcome, 0)};
  };
  auto first = b.make<LLVM::LoadOp>(bits, pointer, bytes);
  first.setOrdering(LLVM::AtomicOrdering::monotonic);
  if (!mode.scope.empty())
    first.setSyncscope(mode.scope);
  return fromBits(
      b.whileLoop(first.getResult(), bits, attempt, [](ValueRange seen) {
         return seen;
       }).front());
}

Value heddle::applyUpdate(CodeBuilder &b, Operation *op, Value old) {
  if (auto generic = dyn_cast<memref::GenericAtomicRMWOp>(op))
    return b.inlineCopy(generic.getAtomicBody(), old).front();
  auto rmw = cast<memref::AtomicRMWOp>(op);
  if (rmw.getKind() == arith::AtomicRMWKind::assign)
    return rmw.getValue();
  return arith::getReductionOp(rmw.getKind(), b, b.getLoc(), old,
                               rmw.getValue());
}
