// Emulates wmma, mma.sync, ldmatrix, stmatrix and wgmma.
//
// Products are summed in f64, and rounded once.

#include "Emulator.h"
#include "heddle/Support/TensorCores.h"

using namespace mlir;
using namespace heddle;

using Results = Emulator::Results;

namespace {
/// One of PTX's element types.
struct Element {
  /// `type` is null for one that is not emulated.
  Element(Builder &b, StringRef name)
      : type(StringSwitch<Type>(name)
                 .Case("f16", b.getF16Type())
                 .Case("bf16", b.getBF16Type())
                 .Cases({"f32", "tf32"}, b.getF32Type())
                 .Case("f64", b.getF64Type())
                 .Cases({"s8", "u8"}, b.getI8Type())
                 .Cases({"s4", "u4"}, b.getI4Type())
                 .Case("s32", b.getI32Type())
                 .Default(Type())),
        isUnsigned(name.starts_with("u")), isTf32(name == "tf32") {}

  Value toDouble(Emulator &b, Value value) const {
    Type wide = b.getF64Type();
    if (type.isInteger())
      return isUnsigned ? b.make<arith::UIToFPOp>(wide, value).getResult()
                        : b.make<arith::SIToFPOp>(wide, value);
    // The hardware ignores the low 13 bits.
    if (isTf32)
      value = b.make<arith::BitcastOp>(
          type, b.bitAnd(b.make<arith::BitcastOp>(b.getI32Type(), value),
                         -(1 << 13)));
    return b.castFloat(value, wide);
  }

  Value fromDouble(Emulator &b, Value value, bool saturates) const {
    if (!type.isInteger())
      return b.castFloat(value, type);
    Value whole = b.make<arith::FPToSIOp>(b.getI64Type(), value);
    if (saturates)
      whole = b.make<arith::MaxSIOp>(
          b.make<arith::MinSIOp>(whole, b.i64(INT32_MAX)), b.i64(INT32_MIN));
    return b.castInteger(whole, type);
  }

  /// How many a register holds.
  int64_t perRegister() const {
    return std::max<int64_t>(1, 32 / type.getIntOrFloatBitWidth());
  }

  Values split(Emulator &b, ValueRange registers) const {
    Values elements;
    for (Value word : registers)
      llvm::append_range(elements,
                         b.make<vector::ToElementsOp>(
                              b.createOrFold<LLVM::BitcastOp>(
                                  VectorType::get(perRegister(), type), word))
                             .getResults());
    return elements;
  }

  /// One register, or a struct of them.
  Value join(Emulator &b, ValueRange elements, Type result) const {
    auto record = dyn_cast<LLVM::LLVMStructType>(result);
    Values registers;
    for (size_t first = 0; first < elements.size(); first += perRegister())
      registers.push_back(b.createOrFold<LLVM::BitcastOp>(
          record ? record.getBody().front() : result,
          b.make<vector::FromElementsOp>(
              VectorType::get(perRegister(), type),
              elements.slice(first, perRegister()))));
    return record ? b.aggregate(result, registers) : registers.front();
  }

  Value toDoubles(Emulator &b, ValueRange registers) const {
    return b.array(llvm::map_to_vector(
        split(b, registers), [&](Value x) { return toDouble(b, x); }));
  }

  Value fromDoubles(Emulator &b, Value doubles, size_t count, Type result,
                    bool saturates) const {
    Type wide = b.getF64Type();
    return join(
        b,
        llvm::map_to_vector(llvm::seq<int64_t>(count),
                            [&](int64_t i) {
                              return fromDouble(
                                  b, b.load(wide, b.advance(doubles, wide, i)),
                                  saturates);
                            }),
        result);
  }

  Type type;
  bool isUnsigned, isTf32;
};

struct Operand {
  Element element;
  ValueRange registers;
};
} // namespace

static Results multiply(Emulator &b, std::array<int64_t, 3> shape, int64_t run,
                        Operand lhs, Operand rhs, Operand sum, Type result,
                        bool saturates = false) {
  if (!lhs.element.type || !rhs.element.type || !sum.element.type)
    return std::nullopt;
  auto [m, n, k] = shape;
  Value sums = sum.element.toDoubles(b, sum.registers);
  b.callPtx("Multiply", {b.i32(m), b.i32(n), b.i32(k), b.i32(run),
                         lhs.element.toDoubles(b, lhs.registers),
                         rhs.element.toDoubles(b, rhs.registers), sums});
  Element out = sum.element;
  out.type = getElementTypeOrSelf(
      cast<LLVM::LLVMStructType>(result).getBody().front());
  return Values{
      out.fromDoubles(b, sums, m * n / abi::kSubgroupSize, result, saturates)};
}

static Results run(Emulator &b, NVVM::MmaOp op) {
  auto getElement = [&](std::optional<NVVM::MMATypes> named,
                        ValueRange registers) {
    if (!named)
      named = NVVM::MmaOp::inferOperandMMAType(registers.front().getType(),
                                               /*isAccumulator=*/false);
    return Element(b, named ? stringifyEnum(*named) : "");
  };
  Element lhs = getElement(op.getMultiplicandAPtxType(), op.getOperandA());
  NVVM::MMAShapeAttr shape = op.getShape();
  // That one is four products at once.
  if (!lhs.type || (lhs.type.isF16() && shape.getK() == 4))
    return std::nullopt;
  return multiply(
      b, {shape.getM(), shape.getN(), shape.getK()}, lhs.perRegister(),
      {lhs, op.getOperandA()},
      {getElement(op.getMultiplicandBPtxType(), op.getOperandB()),
       op.getOperandB()},
      {{b, stringifyEnum(op.accumPtxType())}, op.getOperandC()}, op.getType(),
      op.getIntOverflowBehavior() == NVVM::MMAIntOverflow::satfinite);
}

static Results run(Emulator &b, NVVM::WMMAMmaOp op) {
  auto count = [&](NVVM::MMAFrag fragment) {
    return NVVM::inferMMAType(
               op.getEltypeA(), fragment,
               fragment == NVVM::MMAFrag::a ? op.getM() : op.getK(),
               fragment == NVVM::MMAFrag::a ? op.getK() : op.getN(),
               b.getContext())
        .second;
  };
  Element factor(b, stringifyEnum(op.getEltypeA()));
  ValueRange all = op.getArgs();
  unsigned lhs = count(NVVM::MMAFrag::a), rhs = count(NVVM::MMAFrag::b);
  return multiply(
      b, {op.getM(), op.getN(), op.getK()}, ptx::kWmmaLayout,
      {factor, all.take_front(lhs)}, {factor, all.slice(lhs, rhs)},
      {{b, stringifyEnum(op.getEltypeB())}, all.drop_front(lhs + rhs)},
      op.getType());
}

static Value getLane(Emulator &b) {
  return b.callPtx("Lane", {}, b.getI32Type());
}

static void syncWarp(Emulator &b) { b.callPtx("WarpSync", b.i32(-1)); }

/// The addresses of the first `count` elements of a fragment, which repeats the
/// lane's share of the matrix if it has room to.
template <typename OpT>
static Values findWmmaElements(Emulator &b, OpT op, NVVM::MMAFrag fragment,
                               Type element, size_t count) {
  int64_t rows = fragment == NVVM::MMAFrag::b ? op.getK() : op.getM();
  int64_t columns = fragment == NVVM::MMAFrag::a ? op.getK() : op.getN();
  int64_t share = rows * columns / abi::kSubgroupSize;
  Value base = b.toGeneric(op.getPtr());
  Value first = b.mul(getLane(b), share);
  return llvm::map_to_vector(llvm::seq<int64_t>(count), [&](int64_t i) {
    Value place = b.add(first, i % share);
    Value row = b.udiv(place, columns);
    Value column = b.urem(place, columns);
    if (op.getLayout() == NVVM::MMALayout::col)
      std::swap(row, column);
    Value pointer =
        b.advance(base, element, b.add(b.mul(row, op.getStride()), column));
    pointer.getDefiningOp()->setAttr(kMatrixAttr, b.getUnitAttr());
    return pointer;
  });
}

static Results run(Emulator &b, NVVM::WMMALoadOp op) {
  Element element(b, stringifyEnum(op.getEltype()));
  auto record = dyn_cast<LLVM::LLVMStructType>(op.getType());
  size_t count = (record ? record.getBody().size() : 1) * element.perRegister();
  syncWarp(b);
  Values loaded = llvm::map_to_vector(
      findWmmaElements(b, op, op.getFrag(), element.type, count),
      [&](Value at) { return b.load(element.type, at); });
  syncWarp(b);
  return Values{element.join(b, loaded, op.getType())};
}

static Results run(Emulator &b, NVVM::WMMAStoreOp op) {
  Element element(b, stringifyEnum(op.getEltype()));
  Values values = element.split(b, op.getArgs());
  syncWarp(b);
  for (auto [value, at] :
       llvm::zip(values, findWmmaElements(b, op, NVVM::MMAFrag::c, element.type,
                                          values.size())))
    b.store(value, at);
  syncWarp(b);
  return Values();
}

/// The addresses of this lane's 16-bit elements, two for each tile.
template <typename OpT>
static Values findTileElements(Emulator &b, OpT op, int64_t tiles) {
  if (op.getEltType() != NVVM::LdStMatrixEltType::B16)
    return {};
  Value found = b.stackSlot(b.pointerType(), 2 * tiles);
  b.callPtx("FindTiles",
            {b.toGeneric(op.getPtr()), b.i32(tiles),
             b.i32(op.getLayout() == NVVM::MMALayout::col), found});
  return llvm::map_to_vector(llvm::seq(2 * tiles), [&](int64_t i) {
    return b.load(b.pointerType(), b.advance(found, b.pointerType(), i));
  });
}

static Results run(Emulator &b, NVVM::LdMatrixOp op) {
  Element half(b, "f16");
  Values loaded =
      llvm::map_to_vector(findTileElements(b, op, op.getNum()),
                          [&](Value at) { return b.load(half.type, at); });
  if (loaded.empty())
    return std::nullopt;
  syncWarp(b);
  return Values{half.join(b, loaded, op.getType())};
}

static Results run(Emulator &b, NVVM::StMatrixOp op) {
  Values addresses = findTileElements(b, op, std::ssize(op.getSources()));
  if (addresses.empty())
    return std::nullopt;
  for (auto [value, at] :
       llvm::zip(Element(b, "f16").split(b, op.getSources()), addresses))
    b.store(value, at);
  syncWarp(b);
  return Values();
}

static Results run(Emulator &b, NVVM::WgmmaMmaAsyncOp op) {
  Element lhs(b, stringifyEnum(op.getTypeA()));
  Element rhs(b, stringifyEnum(op.getTypeB()));
  Element sum(b, stringifyEnum(op.getTypeD()));
  if (!lhs.type || !rhs.type || !sum.type)
    return std::nullopt;
  Type wide = b.getF64Type();
  Value sums = sum.toDoubles(b, unpack(b, op.getInouts()));
  auto fetch = [&](const Element &element, Value descriptor, bool isB,
                   bool isTransposed, Value slot, Value k) {
    Value at =
        b.callPtx("FindOperand",
                  {descriptor, b.i32(getByteSize(element.type)), b.i32(isB),
                   b.i32(isTransposed), b.castInteger(slot, b.getI32Type()),
                   b.castInteger(k, b.getI32Type())},
                  b.pointerType());
    return element.toDouble(b, b.load(element.type, at));
  };
  int64_t count = op.getShape().getN() / 2;
  b.forEach(b.index(0), b.index(count), 1, [&](Value slot) {
    Value at = b.advance(sums, wide, slot);
    Value start = op.getScaleD() == NVVM::WGMMAScaleOut::one ? b.load(wide, at)
                                                             : b.real(wide, 0);
    auto addTerm = [&](Value k, ValueRange total) {
      Value x = fetch(lhs, op.getDescriptorA(), /*isB=*/false,
                      op.getLayoutA() == NVVM::MMALayout::col, slot, k);
      Value y = fetch(rhs, op.getDescriptorB(), /*isB=*/true,
                      op.getLayoutB() == NVVM::MMALayout::row, slot, k);
      if (op.getScaleA() != op.getScaleB())
        x = b.make<arith::NegFOp>(x);
      return Values{
          b.make<arith::AddFOp>(total[0], b.make<arith::MulFOp>(x, y))};
    };
    b.store(b.forLoop(b.index(0), b.index(op.getShape().getK()), b.index(1),
                      start, addTerm)
                .front(),
            at);
  });
  return Values{
      sum.fromDoubles(b, sums, count, op.getType(),
                      op.getSatfinite() == NVVM::MMAIntOverflow::satfinite)};
}

Results heddle::emulateMatrixOp(Emulator &b, Operation *op) {
  using namespace NVVM;
  return TypeSwitch<Operation *, Results>(op)
      .Case<MmaOp, WMMAMmaOp, WMMALoadOp, WMMAStoreOp, LdMatrixOp, StMatrixOp,
            WgmmaMmaAsyncOp>([&](auto typed) { return run(b, typed); })
      .Default(std::nullopt);
}
