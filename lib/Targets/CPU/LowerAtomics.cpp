// Lowers memref atomics to LLVM's, or to plain accesses in workgroup memory.

#include "Atomics.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERATOMICS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using Update = function_ref<Value(Value old)>;

/// Data published through an atomic flag must be visible to its reader.
static constexpr auto kOrdering = LLVM::AtomicOrdering::acq_rel;

/// The kinds that LLVM has, with the same meaning.
static std::optional<LLVM::AtomicBinOp> getNativeKind(memref::AtomicRMWOp op) {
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
                               Update update) {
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
        pointer, expected[0], toBits(update(fromBits(expected[0]))), kOrdering,
        LLVM::AtomicOrdering::acquire);
    return {b.negate(b.make<LLVM::ExtractValueOp>(outcome, 1)),
            b.make<LLVM::ExtractValueOp>(outcome, 0)};
  };
  auto first = b.make<LLVM::LoadOp>(bits, pointer, bytes);
  first.setOrdering(LLVM::AtomicOrdering::monotonic);
  return fromBits(
      b.whileLoop(first.getResult(), bits, attempt, [](ValueRange seen) {
         return seen;
       }).front());
}

template <typename OpT>
static Value lower(CodeBuilder &b, OpT op, Update update) {
  Value pointer = b.address(op.getMemref(), op.getIndices());
  auto inTurn = [&] {
    if (!isWorkgroupMemory(op.getMemref().getType()))
      return Values{updateByExchange(b, pointer, op.getType(), update)};
    // One core owns a block, so only its threads need to take turns.
    Value old = b.load(op.getType(), pointer);
    b.store(update(old), pointer);
    return Values{old};
  };
  return b.region<SerialOp>(op.getType(), inTurn).front();
}

static Value lower(CodeBuilder &b, memref::AtomicRMWOp op) {
  std::optional<LLVM::AtomicBinOp> native = getNativeKind(op);
  if (native && !isWorkgroupMemory(op.getMemref().getType()))
    return b.make<LLVM::AtomicRMWOp>(*native,
                                     b.address(op.getMemref(), op.getIndices()),
                                     op.getValue(), kOrdering);
  return lower(b, op, [&](Value old) -> Value {
    if (op.getKind() == arith::AtomicRMWKind::assign)
      return op.getValue();
    return arith::getReductionOp(op.getKind(), b, b.getLoc(), old,
                                 op.getValue());
  });
}

static Value lower(CodeBuilder &b, memref::GenericAtomicRMWOp op) {
  return lower(b, op, [&](Value old) {
    return b.inlineCopy(op.getAtomicBody(), old).front();
  });
}

namespace {
struct LowerAtomicsPass : heddle::impl::LowerAtomicsBase<LowerAtomicsPass> {
  void runOnOperation() override {
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
              [](auto typed) {
                CodeBuilder b(typed);
                replaceOp(typed, lower(b, typed));
              });
  }
};
} // namespace
