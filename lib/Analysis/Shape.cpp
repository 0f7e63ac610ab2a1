// How a value differs between threads that run together.

#include "heddle/Analysis/Shape.h"

using namespace mlir;
using namespace heddle;

unsigned heddle::getTrackedWidth(Type type) {
  if (isa<IndexType, LLVM::LLVMPointerType>(type))
    return 64;
  auto integer = dyn_cast<IntegerType>(type);
  return integer && integer.getWidth() <= 64 ? integer.getWidth() : 0;
}

bool heddle::isDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
      op);
}

bool heddle::mayTrap(Operation *op) {
  if (!isDivision(op))
    return !isSpeculatable(op);
  APInt divisor;
  return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
         divisor.isZero() ||
         (divisor.isAllOnes() && isa<arith::DivSIOp, arith::RemSIOp>(op));
}

static int64_t subtract(int64_t lhs, int64_t rhs, unsigned width) {
  return llvm::SignExtend64(
      static_cast<uint64_t>(lhs) - static_cast<uint64_t>(rhs), width);
}

Shape Shape::offsetsFromBase(ArrayRef<int64_t> offsets, unsigned alignment,
                             unsigned width) {
  Shape shape;
  for (int64_t offset : offsets)
    shape.offsets.push_back(llvm::SignExtend64(offset, width));
  if (llvm::all_equal(shape.offsets))
    shape.offsets.truncate(1);
  shape.alignment = std::min(alignment, width);
  shape.width = width;
  return shape;
}

Shape Shape::join(const Shape &lhs, const Shape &rhs) {
  if (lhs.isVarying() || rhs.isVarying())
    return varying();
  unsigned lanes = std::max(lhs.getNumOffsets(), rhs.getNumOffsets());
  if (lhs.distances(lanes) != rhs.distances(lanes))
    return varying();
  unsigned agreeing =
      llvm::countr_zero<uint64_t>(lhs.offset(0) ^ rhs.offset(0));
  return lhs.plusMultipleOf(std::min(rhs.alignment, agreeing));
}

Shape Shape::plusMultipleOf(unsigned bits) const {
  Shape shape = *this;
  shape.alignment = std::min(alignment, bits);
  return shape;
}

Shape Shape::withGuess(Guess newGuess) const {
  Shape shape = *this;
  if (!isVarying())
    shape.guess = newGuess;
  return shape;
}

SmallVector<int64_t> Shape::distances(unsigned lanes) const {
  return llvm::map_to_vector(llvm::seq(lanes), [&](unsigned lane) {
    return subtract(offset(lane), offset(0), width);
  });
}

std::pair<int64_t, int64_t> Shape::spread() const {
  auto [least, greatest] = std::ranges::minmax(distances(getNumOffsets()));
  return {least, greatest};
}

unsigned Shape::trailingZeros() const {
  unsigned zeros = alignment;
  for (int64_t value : offsets)
    zeros = std::min<unsigned>(zeros, llvm::countr_zero<uint64_t>(value));
  return zeros;
}

std::string Shape::str() const {
  if (isVarying())
    return "varying";
  std::string text;
  llvm::raw_string_ostream out(text);
  if (isGuessed())
    out << "guessed ";
  if (isUniform()) {
    out << "uniform";
    return text;
  }
  out << (isConstant() ? "constant [" : "base + [");
  llvm::interleaveComma(isConstant() ? llvm::to_vector(offsets)
                                     : distances(getNumOffsets()),
                        out);
  out << "]";
  return text;
}
