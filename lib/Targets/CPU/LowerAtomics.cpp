// Lowers memref atomics to LLVM's, or to plain accesses in workgroup memory.

#include "heddle/Support/CodeBuilder.h"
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

/// The kinds that need no loop of ours.
static std::optional<LLVM::AtomicBinOp>
getNativeKind(arith::AtomicRMWKind kind) {
  using enum arith::AtomicRMWKind;
  switch (kind) {
  case addi:
    return LLVM::AtomicBinOp::add;
  case andi:
    return LLVM::AtomicBinOp::_and;
  case ori:
    return LLVM::AtomicBinOp::_or;
  case xori:
    return LLVM::AtomicBinOp::_xor;
  case assign:
    return LLVM::AtomicBinOp::xchg;
  default:
    return std::nullopt;
  }
}

/// One core owns a block, so only its threads need to take turns.
static Value updateInTurn(CodeBuilder &b, Value pointer, Type type,
                          Update update) {
  return b
      .region<SerialOp>(type,
                        [&] {
                          Value old = b.load(type, pointer);
                          b.store(update(old), pointer);
                          return Values{old};
                        })
      .front();
}

static Value updateByExchange(CodeBuilder &b, Value pointer, Type type,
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
  return b
      .region<SerialOp>(type,
                        [&] {
                          auto first =
                              b.make<LLVM::LoadOp>(bits, pointer, bytes);
                          first.setOrdering(LLVM::AtomicOrdering::monotonic);
                          Values old =
                              b.whileLoop(first.getResult(), bits, attempt,
                                          [](ValueRange seen) { return seen; });
                          return Values{fromBits(old[0])};
                        })
      .front();
}

template <typename OpT>
static Value lower(CodeBuilder &b, OpT op, Update update) {
  Value pointer = b.address(op.getMemref(), op.getIndices());
  if (isWorkgroupMemory(op.getMemref().getType()))
    return updateInTurn(b, pointer, op.getType(), update);
  return updateByExchange(b, pointer, op.getType(), update);
}

static Value lower(CodeBuilder &b, memref::AtomicRMWOp op) {
  std::optional<LLVM::AtomicBinOp> native = getNativeKind(op.getKind());
  if (native && !isWorkgroupMemory(op.getMemref().getType()))
    return b.fromStorage(
        b.make<LLVM::AtomicRMWOp>(*native,
                                  b.address(op.getMemref(), op.getIndices()),
                                  b.toStorage(op.getValue()), kOrdering),
        op.getType());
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
