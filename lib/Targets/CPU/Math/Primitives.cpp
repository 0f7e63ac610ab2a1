// The steps that formulas share, on each instruction set.

#include "Primitives.h"

using namespace mlir;

namespace heddle::formulas {

static Value callIntrinsic(MathBuilder &b, const Twine &name,
                           ValueRange operands) {
  return b
      .make<LLVM::CallIntrinsicOp>(operands[0].getType(),
                                   b.getStringAttr("llvm." + name), operands)
      .getResult(0);
}

/// An AVX-512 instruction on all lanes, in the current rounding mode.
static Expr emitAvx512(StringRef name, ArrayRef<Expr> operands,
                       std::optional<int> immediate = {}) {
  constexpr int kCurrentRounding = 4;
  Expr x = operands[0];
  MathBuilder &b = *x.b;
  return mapPieces(operands, x.getWidth(), [&](Values piece) {
    if (immediate)
      piece.push_back(b.i32(*immediate));
    piece.append({piece[0], b.integer(b.getIntegerType(x.getWidth()), -1),
                  b.i32(kCurrentRounding)});
    StringRef suffix = x.isDouble() ? ".pd.512" : ".ps.512";
    return callIntrinsic(b, "x86.avx512.mask." + name + suffix, piece);
  });
}

//===----------------------------------------------------------------------===//
// Polynomials
//===----------------------------------------------------------------------===//

/// Horner's scheme in x^2, on pairs of terms, which halves its latency. The
/// first term comes last and alone, so that it is rounded only once.
static Expr sumPowers(Expr x, ArrayRef<Expr> terms) {
  auto pair = [&](size_t i) {
    return i + 1 < terms.size() ? fma(terms[i + 1], x, terms[i]) : terms[i];
  };
  Expr square = x * x;
  size_t i = (terms.size() - 2) | 1;
  Expr sum = pair(i);
  for (; i > 1; i -= 2)
    sum = fma(sum, square, pair(i - 2));
  return fma(sum, x, terms[0]);
}

Expr polynomial(Expr x, ArrayRef<double> terms) {
  return sumPowers(x, llvm::to_vector_of<Expr>(terms));
}

/// `size` entries of `table` from `first` on, wrapping around.
static Value getEntries(MathBuilder &b, const Table &table, int64_t first,
                        int64_t size) {
  SmallVector<float> entries;
  for (int64_t i : llvm::seq(first, first + size))
    entries.push_back(static_cast<float>(table[i % table.size()]));
  return b.make<arith::ConstantOp>(DenseElementsAttr::get(
      VectorType::get(size, b.getF32Type()), ArrayRef(entries)));
}

/// NEON looks up bytes, in a pair of registers.
static Value lookUpBytes(MathBuilder &b, const Table &table, Expr index) {
  auto toBytes = [&](Value words) -> Value {
    return b.make<vector::BitCastOp>(VectorType::get(16, b.getI8Type()), words);
  };
  Expr offsets(b, b.mul((index & 7).value, 0x04040404));
  Value bytes = callIntrinsic(b, "aarch64.neon.tbl2",
                              Values{toBytes(getEntries(b, table, 0, 4)),
                                     toBytes(getEntries(b, table, 4, 4)),
                                     toBytes((offsets | 0x03020100).value)});
  return b.make<vector::BitCastOp>(index.getType(), bytes);
}

/// Only the lowest three bits of `index` count.
static Expr lookUp(const Table &table, Expr index) {
  MathBuilder &b = *index.b;
  return fromBits(mapPieces(index, index.getWidth(), [&](const Values &piece) {
    if (b.isNeon())
      return lookUpBytes(b, table, {b, piece[0]});
    StringRef name =
        b.isAvx512() ? "x86.avx512.permvar.sf.512" : "x86.avx2.permps";
    Value entries = getEntries(b, table, 0, index.getWidth());
    return toBits({b, callIntrinsic(b, name, {entries, piece[0]})}).value;
  }));
}

Expr evaluate(const Piecewise &function, Expr x) {
  x = atMost(x, function.limit);
  int bitsPerBinade = llvm::Log2_32(Table().size() / function.binades);
  Expr piece = toBits(fma(x, function.slope, 2)) >>
               (x.getFractionBits() - bitsPerBinade);
  auto terms = llvm::map_to_vector(
      function.terms, [&](const Table &term) { return lookUp(term, piece); });
  if (function.terms[0][0] == 0)
    terms[0] = select(terms[0] == 0, x, terms[0]);
  return sumPowers(x - lookUp(function.centers, piece), terms);
}

//===----------------------------------------------------------------------===//
// Exponents
//===----------------------------------------------------------------------===//

/// A sum with this has no fraction, and its lowest bits count units.
static double getShifter(Expr x) {
  return std::ldexp(1.5, x.getFractionBits());
}

Integer roundProduct(Expr x, double factor) {
  Expr shifted = fma(x, factor, getShifter(x));
  return {.value = shifted - getShifter(x), .bits = toBits(shifted)};
}

Expr powerOfTwo(Expr n) {
  return fromBits(toBits(n + (getShifter(n) + n.getExponentBias()))
                  << n.getFractionBits());
}

Expr scale(Expr x, Expr n) {
  if (x.b->isAvx512())
    return emitAvx512("scalef", {x, n});
  // 2^n may be out of range, but its two halves are not.
  Expr both = toBits(n + (getShifter(n) + 2 * n.getExponentBias()));
  Expr first = both >> 1;
  Expr half = x * fromBits(first << n.getFractionBits());
  return half * fromBits((both - first) << n.getFractionBits());
}

Parts split(Expr x) {
  if (x.b->isAvx512()) {
    constexpr int kFromThreeQuarters = 3;
    constexpr int kNaNIfNegative = 8;
    Expr mantissa =
        emitAvx512("getmant", x, kFromThreeQuarters | kNaNIfNegative);
    return {.mantissa = mantissa,
            .exponent =
                emitAvx512("getexp", x) - emitAvx512("getexp", mantissa)};
  }
  int fractionBits = x.getFractionBits();
  int bias = x.getExponentBias();
  Expr isTiny = x < std::ldexp(1, 1 - bias);
  Expr bits = toBits(select(isTiny, x * std::ldexp(1, fractionBits), x));
  // The carry into the exponent then comes at 1.5, not at 2.
  Expr one = toBits(x.like(1));
  Expr biased = (bits + (one - toBits(x.like(0.75)))) >> fractionBits;
  Expr mantissa = fromBits(bits + one - (biased << fractionBits));
  double shifter = getShifter(x);
  Expr exponent =
      fromBits(biased | toBits(x.like(shifter))) -
      select(isTiny, x.like(shifter + bias + fractionBits), shifter + bias);
  exponent = select(x == 0, -kInfinity, select(x < kInfinity, exponent, x));
  return {.mantissa = mantissa, .exponent = select(x < 0, kNaN, exponent)};
}

} // namespace heddle::formulas
