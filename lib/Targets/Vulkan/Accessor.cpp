// Reads and writes what a pointer points to.

#include "Accessor.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace heddle;

using spirv::StorageClass;
using Kind = LLVM::AtomicBinOp;

static constexpr auto kRelaxed = spirv::MemorySemantics::None;

static int64_t getBits(Type type) { return type.getIntOrFloatBitWidth(); }

Value Accessor::getUnit(Type unit, int64_t later) {
  int64_t bytes = getByteSize(unit);
  if (arena.isGlobal())
    return make<spirv::ConvertUToPtrOp>(
        spirv::PointerType::get(unit, arena.storage), pointer);
  Values indices = {add(udiv(pointer, bytes / arena.step), later)};
  if (arena.storage == StorageClass::PushConstant)
    indices.insert(indices.begin(),
                   make<spirv::ConstantOp>(getI32Type(), getI32IntegerAttr(0)));
  return make<spirv::AccessChainOp>(array, indices);
}

Value Accessor::getShift(Type unit) {
  return castInteger(
      mul(urem(pointer, getByteSize(unit) / arena.step), 8 * arena.step), unit);
}

Value Accessor::cutFrom(Value word, Type type) {
  return reinterpret(
      castInteger(createOrFold<arith::ShRUIOp>(word, getShift(word.getType())),
                  getIntegerType(getBits(type))),
      type);
}

std::pair<Value, Value> Accessor::placeIn(Type unit, Value value) {
  Type bits = getIntegerType(getBits(value.getType()));
  auto place = [&](Value part) -> Value {
    return make<arith::ShLIOp>(castInteger(part, unit, /*isSigned=*/false),
                               getShift(unit));
  };
  return {place(reinterpret(value, bits)),
          make<arith::XOrIOp>(place(integer(bits, -1)), integer(unit, -1))};
}

/// Barriers order only the accesses that are marked as shared.
spirv::MemoryAccessAttr Accessor::getAccess() {
  using enum spirv::MemoryAccess;
  if (!arena.isGlobal() && arena.storage != StorageClass::Workgroup)
    return nullptr;
  return getAttr<spirv::MemoryAccessAttr>(
      arena.isGlobal() ? Aligned | NonPrivatePointer : NonPrivatePointer);
}

IntegerAttr Accessor::getAlignment(int64_t bytes) {
  return arena.isGlobal() ? getI32IntegerAttr(static_cast<int32_t>(bytes))
                          : nullptr;
}

spirv::Scope Accessor::getAtomicScope() const {
  return getScope(arena.isGlobal() ? kQueueScope : kWorkgroupScope);
}

Value Accessor::loadValue(Type type) {
  Type unit = arena.isGlobal() ? type : arena.unit;
  auto loadUnit = [&](int64_t later) -> Value {
    return make<spirv::LoadOp>(getUnit(unit, later), getAccess(),
                               getAlignment(getByteSize(unit)));
  };
  if (getBits(type) == getBits(unit))
    return reinterpret(loadUnit(0), type);
  if (getBits(type) < getBits(unit))
    return cutFrom(loadUnit(0), type);
  Type bits = getIntegerType(getBits(type));
  Value all = zero(bits);
  for (int64_t i : llvm::seq(getBits(type) / getBits(unit)))
    all = createOrFold<arith::OrIOp>(
        all, createOrFold<arith::ShLIOp>(
                 castInteger(loadUnit(i), bits, /*isSigned=*/false),
                 integer(bits, i * getBits(unit))));
  return reinterpret(all, type);
}

void Accessor::storeValue(Value value) {
  Type type = value.getType();
  Type unit = arena.isGlobal() ? type : arena.unit;
  auto storeUnit = [&](int64_t later, Value part) {
    make<spirv::StoreOp>(getUnit(unit, later), part, getAccess(),
                         getAlignment(getByteSize(unit)));
  };
  if (getBits(type) == getBits(unit))
    return storeUnit(0, reinterpret(value, unit));
  if (getBits(type) < getBits(unit)) {
    // Other threads may write the rest of the unit meanwhile.
    auto [placed, rest] = placeIn(unit, value);
    make<spirv::AtomicAndOp>(getUnit(unit), getAtomicScope(), kRelaxed, rest);
    make<spirv::AtomicOrOp>(getUnit(unit), getAtomicScope(), kRelaxed, placed);
    return;
  }
  Value all = reinterpret(value, getIntegerType(getBits(type)));
  for (int64_t i : llvm::seq(getBits(type) / getBits(unit)))
    storeUnit(i,
              castInteger(createOrFold<arith::ShRUIOp>(
                              all, integer(all.getType(), i * getBits(unit))),
                          unit));
}

Type Accessor::getAtomicUnit(Type type) {
  return arena.isGlobal() ? getIntegerType(std::max<int64_t>(getBits(type), 32))
                          : arena.unit;
}

Value Accessor::swapUnit(Value expected, Value value) {
  llvm::SaveAndRestore aligned(
      pointer, arena.isGlobal() ? bitAnd(pointer, -getByteSize(value.getType()))
                                : pointer);
  return make<spirv::AtomicCompareExchangeOp>(getUnit(value.getType()),
                                              getAtomicScope(), kRelaxed,
                                              kRelaxed, value, expected);
}

Value Accessor::loadAtomically(Type type) {
  if (arena.storage == StorageClass::Function)
    return loadValue(type);
  // MLIR has no OpAtomicLoad.
  Value none = zero(getAtomicUnit(type));
  return cutFrom(swapUnit(none, none), type);
}

Value Accessor::compareAndSwap(Value expected, Value value) {
  Type type = value.getType();
  if (arena.storage == StorageClass::Function) {
    Value old = loadValue(type);
    storeValue(select(compare(Predicate::eq, old, expected), value, old));
    return old;
  }
  Type unit = getAtomicUnit(type);
  if (unit == type)
    return swapUnit(expected, value);
  // Tries again for as long as only the rest of the unit differs.
  auto [wanted, rest] = placeIn(unit, expected);
  Value placed = placeIn(unit, value).first;
  auto attempt = [&](ValueRange guess) {
    Value others = bitAnd(guess[0], rest);
    Value seen = swapUnit(make<arith::OrIOp>(others, wanted),
                          make<arith::OrIOp>(others, placed));
    return Values{compare(Predicate::ne, bitAnd(seen, rest), others), seen};
  };
  return cutFrom(
      whileLoop(zero(unit), unit, attempt, [](ValueRange seen) { return seen; })
          .front(),
      type);
}

namespace {
struct AtomicOp {
  Kind kind;
  StringRef spirv, arith;
};
} // namespace

static constexpr AtomicOp kAtomicOps[] = {
    {Kind::xchg, "spirv.AtomicExchange", ""},
    {Kind::add, "spirv.AtomicIAdd", "arith.addi"},
    {Kind::sub, "spirv.AtomicISub", "arith.subi"},
    {Kind::_and, "spirv.AtomicAnd", "arith.andi"},
    {Kind::_or, "spirv.AtomicOr", "arith.ori"},
    {Kind::_xor, "spirv.AtomicXor", "arith.xori"},
    {Kind::max, "spirv.AtomicSMax", "arith.maxsi"},
    {Kind::min, "spirv.AtomicSMin", "arith.minsi"},
    {Kind::umax, "spirv.AtomicUMax", "arith.maxui"},
    {Kind::umin, "spirv.AtomicUMin", "arith.minui"},
    {Kind::fadd, "spirv.EXT.AtomicFAdd", "arith.addf"}};

Value Accessor::update(Kind kind, Value operand) {
  const auto *op = llvm::find_if(
      kAtomicOps, [&](const AtomicOp &op) { return op.kind == kind; });
  if (op == std::end(kAtomicOps))
    return {};
  Type type = operand.getType();
  Type bits = getIntegerType(getBits(type));
  Type unit = kind == Kind::fadd ? type : bits;
  auto build = [&](StringRef name, ValueRange operands,
                   ArrayRef<NamedAttribute> attributes = {}) {
    return makeNamed(name, operands, operands.back().getType(), attributes);
  };
  if (arena.storage != StorageClass::Function && getAtomicUnit(type) == bits &&
      (arena.isGlobal() || unit == bits))
    return reinterpret(
        build(op->spirv, {getUnit(unit), reinterpret(operand, unit)},
              {{"memory_scope", getAttr<spirv::ScopeAttr>(getAtomicScope())},
               {"semantics", getAttr<spirv::MemorySemanticsAttr>(kRelaxed)}}),
        type);
  auto attempt = [&](ValueRange expected) {
    Value next =
        op->arith.empty()
            ? operand
            : build(op->arith, {reinterpret(expected[0], type), operand});
    Value seen = compareAndSwap(expected[0], reinterpret(next, bits));
    return Values{compare(Predicate::ne, seen, expected[0]), seen};
  };
  return reinterpret(
      whileLoop(zero(bits), bits, attempt, [](ValueRange seen) { return seen; })
          .front(),
      type);
}

std::pair<Value, Value> Accessor::locateMatrix(Type matrix, int64_t lead) {
  Type element = cast<spirv::CooperativeMatrixType>(matrix).getElementType();
  Type unit = arena.isGlobal() ? element : arena.unit;
  return {getUnit(unit), i32(lead * getByteSize(element) / getByteSize(unit))};
}

static spirv::CooperativeMatrixLayoutKHR getLayout(bool isTransposed) {
  return isTransposed ? spirv::CooperativeMatrixLayoutKHR::ColumnMajor
                      : spirv::CooperativeMatrixLayoutKHR::RowMajor;
}

Value Accessor::loadMatrix(LoadMatrixOp op) {
  auto [first, stride] =
      locateMatrix(op.getType(), static_cast<int64_t>(op.getLead()));
  return make<spirv::KHRCooperativeMatrixLoadOp>(
      op.getType(), first, getLayout(op.getTranspose()), stride, getAccess(),
      getAlignment(getByteSize(
          cast<spirv::PointerType>(first.getType()).getPointeeType())));
}

void Accessor::storeMatrix(StoreMatrixOp op) {
  auto [first, stride] = locateMatrix(op.getMatrix().getType(),
                                      static_cast<int64_t>(op.getLead()));
  make<spirv::KHRCooperativeMatrixStoreOp>(
      first, op.getMatrix(), getLayout(op.getTranspose()), stride, getAccess(),
      getAlignment(getByteSize(
          cast<spirv::PointerType>(first.getType()).getPointeeType())));
}
