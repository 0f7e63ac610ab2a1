// The shape that each arithmetic op gives its result.

#include "heddle/Analysis/Shape.h"
#include "heddle/Support/Types.h"

using namespace mlir;
using namespace heddle;

using Guess = Shape::Guess;

static Shape mapOffsets(const Shape &lhs, const Shape &rhs, unsigned alignment,
                        unsigned width,
                        function_ref<uint64_t(uint64_t, uint64_t)> combine) {
  SmallVector<int64_t> offsets;
  for (unsigned lane :
       llvm::seq(std::max(lhs.getNumOffsets(), rhs.getNumOffsets())))
    offsets.push_back(
        static_cast<int64_t>(combine(lhs.offset(lane), rhs.offset(lane))));
  return Shape::offsetsFromBase(offsets, alignment, width);
}

static Shape mapOffsets(const Shape &shape, unsigned alignment, unsigned width,
                        function_ref<uint64_t(uint64_t)> map) {
  return mapOffsets(shape, shape, alignment, width,
                    [&](uint64_t offset, uint64_t) { return map(offset); });
}

static std::optional<int64_t> getUniformConstant(const Shape &shape) {
  if (shape.isUniform() && shape.isConstant())
    return shape.offset(0);
  return std::nullopt;
}

/// Whether all lanes lie in one aligned run of 2^`bits` values, so that they
/// differ in their low bits alone.
static bool sharesHighBits(const Shape &shape, unsigned bits) {
  return bits <= shape.getAlignment() && bits < shape.getWidth() &&
         llvm::all_of(
             llvm::seq(shape.getNumOffsets()),
             [&](unsigned lane) {
               return shape.offset(lane) >> bits == shape.offset(0) >> bits;
             });
}

/// The most low bits that are known, short of the sign.
static unsigned getKnownBits(const Shape &shape) {
  return std::min(shape.getAlignment(), shape.getWidth() - 1);
}

static uint64_t lowBits(uint64_t value, unsigned bits) {
  return value & llvm::maskTrailingOnes<uint64_t>(bits);
}

/// Guesses that the lanes of `operand` lie close enough together for `result`.
static Shape guess(const Shape &operand, const Shape &result,
                   uint64_t room = UINT64_MAX) {
  auto [least, greatest] = operand.spread();
  uint64_t span =
      static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least);
  // A wide spread would wrap, and the test could not tell.
  if (operand.getWidth() < 8 ||
      span >= std::min(room, uint64_t{1} << (operand.getWidth() - 2)))
    return Shape::varying();
  return result.withGuess(Guess::Introduced);
}

/// Asks upstream's folder for each lane's result.
static std::optional<Shape> foldLanes(Operation *op, ArrayRef<Shape> operands,
                                      unsigned width) {
  // A copy on operands of its own, since folders rewrite ops in place.
  Block arguments;
  IRMapping mapping;
  OwningOpRef<Operation *> copy = op->clone(mapping);
  unsigned lanes = 1;
  for (auto [operand, shape] : llvm::zip((*copy)->getOpOperands(), operands)) {
    operand.set(arguments.addArgument(operand.get().getType(), op->getLoc()));
    lanes = std::max(lanes, shape.getNumOffsets());
  }
  SmallVector<int64_t> values;
  for (unsigned lane : llvm::seq(lanes)) {
    SmallVector<Attribute> constants;
    for (auto [type, shape] : llvm::zip(op->getOperandTypes(), operands))
      constants.push_back(
          IntegerAttr::get(type, APInt(shape.getWidth(), shape.offset(lane),
                                       /*isSigned=*/true)));
    SmallVector<OpFoldResult> folded;
    if (failed((*copy)->fold(constants, folded)) || folded.size() != 1)
      return std::nullopt;
    Attribute result = dyn_cast<Attribute>(folded[0]);
    if (auto same =
            dyn_cast_if_present<BlockArgument>(dyn_cast<Value>(folded[0])))
      result = constants[same.getArgNumber()];
    auto integer = dyn_cast_if_present<IntegerAttr>(result);
    if (!integer)
      return std::nullopt;
    values.push_back(integer.getValue().getSExtValue());
  }
  return Shape::constant(values, width);
}

static Shape add(const Shape &lhs, const Shape &rhs) {
  return mapOffsets(lhs, rhs, std::min(lhs.getAlignment(), rhs.getAlignment()),
                    lhs.getWidth(), std::plus<>());
}

static Shape scale(const Shape &shape, uint64_t factor) {
  return mapOffsets(shape, shape.getAlignment() + llvm::countr_zero(factor),
                    shape.getWidth(),
                    [&](uint64_t offset) { return offset * factor; });
}

static Shape multiply(const Shape &lhs, const Shape &rhs) {
  if (std::optional<int64_t> factor = getUniformConstant(rhs))
    return scale(lhs, *factor);
  if (std::optional<int64_t> factor = getUniformConstant(lhs))
    return scale(rhs, *factor);
  if (lhs.isUniform() && rhs.isUniform())
    return Shape::offsetsFromBase(
        {0}, lhs.trailingZeros() + rhs.trailingZeros(), lhs.getWidth());
  return Shape::varying();
}

/// With a constant that touches only the known low bits of `value`.
static Shape applyBits(Operation *op, const Shape &value, const Shape &bits) {
  if (!bits.isConstant())
    return value.isConstant() ? applyBits(op, bits, value) : Shape::varying();
  unsigned known = getKnownBits(value);
  int64_t high = bits.offset(0) >> known;
  unsigned width = value.getWidth();
  if (!sharesHighBits(bits, known))
    return Shape::varying();
  if (isa<arith::AndIOp>(op) && (high == 0 || high == -1))
    return mapOffsets(value, bits, high == 0 ? width : known, width,
                      std::bit_and<>());
  if (high != 0)
    return Shape::varying();
  if (isa<arith::OrIOp>(op))
    return mapOffsets(value, bits, known, width, std::bit_or<>());
  return mapOffsets(value, bits, known, width, std::bit_xor<>());
}

static Shape shiftRight(const Shape &value, unsigned amount) {
  unsigned known = getKnownBits(value);
  if (!sharesHighBits(value, known))
    return Shape::varying();
  return mapOffsets(
      value, known - std::min(known, amount), value.getWidth(),
      [&](uint64_t offset) { return lowBits(offset, known) >> amount; });
}

static Shape divide(Operation *op, const Shape &value, const Shape &divisor) {
  if (!divisor.isUniform())
    return Shape::varying();
  unsigned width = value.getWidth();
  bool isQuotient = isa<arith::DivUIOp, arith::DivSIOp>(op);
  int64_t constant = getUniformConstant(divisor).value_or(0);
  if (constant > 0 && isa<arith::DivUIOp, arith::RemUIOp>(op)) {
    unsigned zeros = llvm::countr_zero<uint64_t>(constant);
    unsigned bits = std::min(zeros, getKnownBits(value));
    auto low = [&](uint64_t offset) { return lowBits(offset, bits); };
    if (constant == int64_t{1} << bits) {
      if (!isQuotient)
        return mapOffsets(value, width, width, low);
      if (Shape shifted = shiftRight(value, bits); !shifted.isVarying())
        return shifted;
    }
    // No multiple of the divisor lies between the lanes.
    if (sharesHighBits(value, bits))
      return isQuotient ? Shape::offsetsFromBase({0}, 0, width)
                        : mapOffsets(value, bits, width, low);
  }
  return guess(value,
               isQuotient ? Shape::offsetsFromBase({0}, 0, width)
                          : mapOffsets(value, 0, width, std::identity()),
               constant > 0 ? constant : UINT64_MAX);
}

static Shape resize(const Shape &value, unsigned width) {
  if (width <= value.getWidth())
    return mapOffsets(value, value.getAlignment(), width, std::identity());
  unsigned known = getKnownBits(value);
  if (sharesHighBits(value, known))
    return mapOffsets(value, known, width,
                      [&](uint64_t offset) { return lowBits(offset, known); });
  SmallVector<int64_t> offsets = value.distances(value.getNumOffsets());
  for (int64_t &offset : offsets)
    offset += value.offset(0);
  return guess(value, Shape::offsetsFromBase(offsets, known, width));
}

static Shape compare(arith::CmpIPredicate predicate, const Shape &lhs,
                     const Shape &rhs) {
  using enum arith::CmpIPredicate;
  if (!lhs.isUniform() && !rhs.isUniform())
    return Shape::varying();
  bool boundIsRight = rhs.isUniform();
  const Shape &value = boundIsRight ? lhs : rhs;
  Shape bound = boundIsRight ? rhs : lhs;
  Shape same = Shape::offsetsFromBase({0}, 0, 1);
  if (predicate != eq && predicate != ne) {
    // The result flips either at the bound or just after it.
    if (llvm::is_contained({slt, ult, sge, uge}, predicate) != boundIsRight)
      bound = add(bound, Shape::constant({1}, bound.getWidth()));
    if (sharesHighBits(value,
                       std::min(bound.trailingZeros(), getKnownBits(value))))
      return same;
  }
  return guess(value, same);
}

/// Guesses that a clamp changes no lane.
static Shape clamp(const Shape &lhs, const Shape &rhs) {
  if (lhs.isUniform() == rhs.isUniform())
    return Shape::varying();
  const Shape &value = rhs.isUniform() ? lhs : rhs;
  return guess(value, value);
}

static Shape advance(LLVM::GEPOp op, ArrayRef<Shape> operands) {
  if (op.getIndices().size() != 1)
    return Shape::varying();
  Shape count = operands.back();
  if (auto constant = dyn_cast<IntegerAttr>(op.getIndices()[0]))
    count = Shape::constant({constant.getInt()}, 64);
  if (count.getWidth() != 64)
    return Shape::varying();
  return add(operands[0], scale(count, getByteSize(op.getElemType())));
}

/// For an integer or pointer result, of operands that are not varying.
static Shape applyRule(Operation *op, ArrayRef<Shape> in, unsigned width) {
  auto amount = [&]() -> std::optional<unsigned> {
    std::optional<int64_t> bits = getUniformConstant(in[1]);
    if (!bits || *bits < 0 || std::cmp_greater_equal(*bits, width))
      return std::nullopt;
    return *bits;
  };
  return TypeSwitch<Operation *, Shape>(op)
      .Case([&](arith::AddIOp) { return add(in[0], in[1]); })
      .Case([&](arith::SubIOp) { return add(in[0], scale(in[1], -1)); })
      .Case([&](arith::MulIOp) { return multiply(in[0], in[1]); })
      .Case([&](arith::ShLIOp) {
        std::optional<unsigned> bits = amount();
        return bits ? scale(in[0], uint64_t{1} << *bits) : Shape::varying();
      })
      .Case<arith::ShRUIOp, arith::ShRSIOp>([&](auto) {
        std::optional<unsigned> bits = amount();
        return bits ? shiftRight(in[0], *bits) : Shape::varying();
      })
      .Case<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(
          [&](auto) { return applyBits(op, in[0], in[1]); })
      .Case<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp, arith::RemSIOp>(
          [&](auto) { return divide(op, in[0], in[1]); })
      .Case<arith::MinUIOp, arith::MinSIOp, arith::MaxUIOp, arith::MaxSIOp>(
          [&](auto) { return clamp(in[0], in[1]); })
      .Case<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::IndexCastUIOp>([&](auto) { return resize(in[0], width); })
      .Case([&](arith::CmpIOp cmp) {
        return compare(cmp.getPredicate(), in[0], in[1]);
      })
      .Case<arith::SelectOp, LLVM::SelectOp>([&](auto) {
        return in[0].isUniform()
                   ? Shape::join(in[1], in[2]).withGuess(Guess::None)
                   : Shape::varying();
      })
      .Case([&](LLVM::GEPOp gep) { return advance(gep, in); })
      .Default(Shape::varying());
}

Shape heddle::inferShape(Operation *op, ArrayRef<Shape> operands) {
  if (llvm::any_of(operands, std::mem_fn(&Shape::isVarying)))
    return Shape::varying();
  bool isSure = llvm::none_of(operands, std::mem_fn(&Shape::isGuessed));
  bool isUniform = llvm::all_of(operands, std::mem_fn(&Shape::isUniform));
  if (op->getNumResults() != 1 ||
      !getTrackedWidth(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), getTrackedWidth))
    return isUniform && isSure ? Shape::uniform() : Shape::varying();

  unsigned width = getTrackedWidth(op->getResult(0).getType());
  std::optional<Shape> result;
  if (isa<arith::ArithDialect>(op->getDialect()) && isSure &&
      llvm::all_of(operands, std::mem_fn(&Shape::isConstant)))
    result = foldLanes(op, operands, width);
  if (!result)
    result = applyRule(op, operands, width);

  bool introduces = result->getGuess() == Guess::Introduced;
  // Under a wrong guess the op would run on the values of an idle lane.
  bool mayRunAnyway = isSure || !mayTrap(op);
  if (isUniform && mayRunAnyway && (result->isVarying() || introduces)) {
    result = Shape::offsetsFromBase({0}, 0, width);
    introduces = false;
  }
  if (introduces)
    return *result;
  if (!mayRunAnyway)
    return Shape::varying();
  return result->withGuess(isSure ? Guess::None : Guess::Inherited);
}
