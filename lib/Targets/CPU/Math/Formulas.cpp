// Math functions as inline vector code.
//
// The order of the operations decides the error: after a change, run
// test/Math/accuracy.py on all inputs. Zeros, negative numbers and NaNs take no
// branch to a library, since idle lanes often hold them.

#include "Formulas.h"
#include "Coefficients.h"
#include "Library.h"

#include <numbers>

using namespace std::numbers;

namespace heddle::formulas {

using Terms = llvm::ArrayRef<double>;

namespace {
/// A number in twice the precision, as a sum that is not carried out.
template <typename T>
struct Sum {
  T high;
  T low;
};
} // namespace

/// A constant in the precision of `x`. `rest` is what a double loses of it.
static Sum<double> splitConstant(Expr x, double value, double rest = 0) {
  double high = x.isDouble() ? value : static_cast<float>(value);
  return {.high = high, .low = value - high + rest};
}

static Sum<double> getLn2(Expr x) {
  return splitConstant(x, ln2, 2.3190468138462996e-17);
}

/// What a double loses of pi / 2.
static constexpr double kHalfPiRest = 6.123233995736766e-17;

static Sum<double> getHalfPi(Expr x) {
  return splitConstant(x, pi / 2, kHalfPiRest);
}

/// x * y + z with its rounding error, where z is 0 or the larger term.
static Sum<Expr> fmaWithError(Expr x, Expr y, Expr z) {
  Expr high = fma(x, y, z);
  return {.high = high, .low = fma(x, y, z - high)};
}

/// The polynomial for the precision of `x`.
static Expr polynomial(Expr x, Terms forSingle, Terms forDouble) {
  return polynomial(x, x.isDouble() ? forDouble : forSingle);
}

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

namespace {
/// x = n * ln(2) + r, with |r| about ln(2) / 2 at most.
struct ExpArgument {
  explicit ExpArgument(Expr x)
      : n(roundProduct(x, log2e).value), exact(fma(n, -getLn2(x).high, x)),
        r(fma(n, -getLn2(x).low, exact)) {}

  Expr n;
  /// r, but for the low part of ln(2).
  Expr exact;
  Expr r;
};
} // namespace

/// `function(x)`, which is 0 below `low`. Those lanes sit the function out:
/// exp(-inf) is common, and an underflow stalls some CPUs.
static Expr zeroBelow(double low, Expr x,
                      llvm::function_ref<Expr(Expr)> function) {
  Expr isZero = x < low;
  return select(isZero, 0, function(select(isZero, 0, x)));
}

/// Below 2 to this power, a result rounds to 0.
static double getUnderflow(Expr x) {
  return -x.getExponentBias() - x.getFractionBits() - 1;
}

/// Even half of 2 to this power overflows.
static double getOverflow(Expr x) { return x.getExponentBias() + 3; }

/// (exp(r) - 1) / r.
static Expr expSlope(Expr r) { return fma(polynomial(r, kExp, kExpF64), r, 1); }

Expr exp(Expr x) {
  return zeroBelow(getUnderflow(x) * ln2, x, [](Expr x) {
    ExpArgument a(atMost(x, getOverflow(x) * ln2));
    return scale(fma(expSlope(a.r), a.r, 1), a.n);
  });
}

Expr exp2(Expr x) {
  return zeroBelow(getUnderflow(x), x, [](Expr x) {
    x = atMost(x, getOverflow(x));
    Expr n = roundEven(x);
    Expr r = x - n;
    return scale(fma(polynomial(r, kExp2, kExp2F64), r, 1), n);
  });
}

/// 2^n * ((1 - 2^-n) + expm1(r)), where the sum keeps its rounding errors.
Expr expm1(Expr x) {
  // Below this, the result rounds to -1.
  double least = -(x.getFractionBits() + 3) * ln2;
  ExpArgument a(atLeast(atMost(x, getOverflow(x) * ln2), least));
  Expr unit = powerOfTwo(-atMost(a.n, 64));
  Expr offset = 1 - unit;
  Expr one = offset + unit;
  Expr offsetError = (1 - one) + ((one - offset) - unit);
  Expr high = offset + a.exact;
  Expr square = a.exact * a.exact;
  Expr curve = polynomial(a.exact, kExpm1, kExpm1F64);
  // The low part of ln(2) counts with the slope of exp.
  Expr slope = fma(curve, square, a.exact + 1);
  Expr low =
      fma(a.n * -getLn2(x).low, slope, (offset - high) + a.exact + offsetError);
  low = fma(curve, square, low);
  return copySign(scale(high + low, a.n), x);
}

/// (exp(|x|) + sign * exp(-|x|)) / 2, from cosh(r) and sinh(r).
static Expr hyperbolic(Expr x, double sign) {
  ExpArgument a(atMost(abs(x), getOverflow(x) * ln2));
  Expr mirror = powerOfTwo(atMost(a.n, 32) * -2);
  Sum<Expr> even = fmaWithError(mirror, sign, 1);
  Sum<Expr> odd = fmaWithError(mirror, -sign, 1);
  // even * cosh(r) + odd * sinh(r), from the smallest terms up.
  Expr square = a.r * a.r;
  Expr sinhTail = fma(polynomial(square, kSinh, kSinhF64), square * a.r,
                      a.n * -getLn2(x).low);
  Expr sum = fma(odd.high, sinhTail, fma(odd.low, a.r, even.low));
  sum = fma(even.high * square, polynomial(square, kCosh, kCoshF64), sum);
  return scale(even.high + fma(odd.high, a.exact, sum), a.n - 1);
}

Expr sinh(Expr x) { return copySign(hyperbolic(x, -1), x); }
Expr cosh(Expr x) { return hyperbolic(x, 1); }
Expr tanh(Expr x) { return copySign(evaluate(kTanh, abs(x)), x); }

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

/// x * factor, in more than the precision of x.
static Sum<Expr> multiply(Sum<Expr> x, Sum<double> factor) {
  Expr high = x.high * factor.high;
  Expr low = fma(x.high, factor.low, fma(x.high, factor.high, -high));
  return {.high = high, .low = fma(x.low, factor.high, low)};
}

/// log(1 + f), in more than the precision of f.
static Sum<Expr> preciseLog(Expr f) {
  auto [high, low] = fmaWithError(f * -0.5, f, f);
  if (!f.isDouble())
    return {.high = high, .low = fma(polynomial(f, kLog), f * f * f, low)};
  // A polynomial in f would be three times as long. log(1 + f) = 2 * atanh(z),
  // and 2 * z = f - f^2 / 2 + z * f^2 / 2.
  Expr z = f / (f + 2);
  Expr square = z * z;
  Expr tail = fma(polynomial(square, kLogF64), square, f * 0.5 * f);
  return {.high = high, .low = fma(z, tail, low)};
}

/// e * perOctave + rest, with little more than one rounding.
static Expr addOctaves(Expr e, Sum<double> perOctave, Sum<Expr> rest) {
  // Eleven bits fewer make the product with e exact.
  double unit = std::ldexp(1, 10 - e.getFractionBits());
  double coarse = std::round(perOctave.high / unit) * unit;
  auto [high, low] = fmaWithError(rest.high, 1, e * coarse);
  if (double fine = perOctave.high - coarse + perOctave.low; fine != 0)
    low = fma(e, fine, low);
  low = low + rest.low;
  // An infinite e has made `low` a NaN.
  return select(isNaN(low), high, high + low);
}

/// e * ln(2) + log(1 + f), for f in [-0.25, 0.5].
static Expr naturalLog(Expr f, Expr e) {
  if (f.isDouble())
    return addOctaves(e, getLn2(f), preciseLog(f));
  // ln(2) happens to be nearly an f32.
  llvm::SmallVector<double> terms = {-0.5};
  llvm::append_range(terms, kLog);
  return fma(e, ln2, fma(polynomial(f, terms), f * f, f));
}

Expr log(Expr x) {
  auto [mantissa, e] = split(x);
  return naturalLog(mantissa - 1, e);
}

Expr log2(Expr x) {
  auto [mantissa, e] = split(x);
  Sum<double> perUnit = splitConstant(x, log2e, 2.0355273740931033e-17);
  return addOctaves(e, {.high = 1, .low = 0},
                    multiply(preciseLog(mantissa - 1), perUnit));
}

Expr log10(Expr x) {
  auto [mantissa, e] = split(x);
  Sum<double> perUnit = splitConstant(x, log10e, 1.098319650216765e-17);
  return addOctaves(
      e, splitConstant(x, 0.3010299956639812, -2.8037281277851704e-18),
      multiply(preciseLog(mantissa - 1), perUnit));
}

Expr log1p(Expr x) {
  // x + 1 is rounded, so f comes from x itself. It is exact until e is so large
  // that the rounding does not matter.
  auto [mantissa, e] = split(x + 1);
  // Just below 0.5, the sum has rounded up into the next octave.
  e = select(x < 0.5, atMost(e, 0), e);
  Expr unit = powerOfTwo(-e);
  Expr f = select(abs(e) < 64, fma(x, unit, unit - 1), mantissa - 1);
  return copySign(naturalLog(f, e), x);
}

//===----------------------------------------------------------------------===//
// Powers
//===----------------------------------------------------------------------===//

/// In f64, with so small an error that a result which is an f32 is exact.
static Expr powSingle(Expr x, Expr y) {
  auto [mantissa, e] = split(abs(x));
  Expr f = toDouble(mantissa - 1);
  Expr z = toDouble(y) * fma(polynomial(f, kPowLog), f, toDouble(e));
  Expr power = toSingle(zeroBelow(-151, z, [](Expr z) {
    z = atMost(z, 128);
    Expr n = roundEven(z);
    Expr r = z - n;
    return fma(polynomial(r, kPowExp), r, 1) * powerOfTwo(n);
  }));

  Expr isInteger = roundEven(y) == y;
  Expr isOdd = isInteger & (roundEven(y * 0.5) != y * 0.5);
  Expr isOne = (y == 0) | (x == 1) | ((x == -1) & isInteger);
  power = select(isOne, 1, power);
  power = select(isOdd, copySign(power, x), power);
  return select((x < 0) & (x > -kInfinity) & ~isInteger, kNaN, power);
}

Expr pow(Expr x, Expr y) {
  Expr power = x.isDouble() ? callSleef("pow", {x, y}) : powSingle(x, y);
  // For a constant y, LLVM keeps only the line that applies. Any other y must
  // take them too, since the engines differ in what they know to be constant.
  return patch(power, (y == 2) | (y == 3) | (y == -1) | (y == 0.5), [&] {
    Expr root = select(x == -kInfinity, kInfinity, sqrt(x + 0));
    return select(y == 2, x * x,
                  select(y == 3, x * x * x, select(y == -1, 1 / x, root)));
  });
}

//===----------------------------------------------------------------------===//
// Error functions
//===----------------------------------------------------------------------===//

Expr erf(Expr x) { return copySign(evaluate(kErf, abs(x)), x); }

/// exp(-x^2) times a smooth factor. The rounding error of x^2 goes into r.
Expr erfc(Expr x) {
  Expr tail = zeroBelow(-kErfcx.limit, -abs(x), [](Expr t) {
    Expr square = t * t;
    ExpArgument a(-square);
    Expr r = a.r - fma(t, t, -square);
    Expr scaled = evaluate(kErfcx, abs(t));
    return scale(fma(expSlope(r) * r, scaled, scaled), a.n);
  });
  return select(x < 0, 2 - tail, tail);
}

//===----------------------------------------------------------------------===//
// Trigonometry
//===----------------------------------------------------------------------===//

namespace {
/// |x| = n * pi / 2 + r, with |r| about pi / 4 at most.
struct Angle {
  /// Holds n in its lowest bits.
  Expr quadrant;
  Expr sine;
  Expr cosine;
};
} // namespace

static Angle reduceAngle(Expr x) {
  auto [n, quadrant] = roundProduct(abs(x), 2 / pi);
  auto [high, low] = getHalfPi(x);
  double middle = splitConstant(x, low).high;
  double last = x.isDouble() ? -1.4973849048591698e-33
                             : pi / 2 - high - middle + kHalfPiRest;
  Expr r = fma(n, -last, fma(n, -middle, fma(n, -high, abs(x))));
  Expr square = r * r;
  return {.quadrant = quadrant,
          .sine = fma(polynomial(square, kSin, kSinF64), square * r, r),
          .cosine = fma(polynomial(square, kCos, kCosF64), square, 1)};
}

/// Moves a bit of `bits` to the place of the sign.
static Expr toTop(Expr bits, int bit) {
  return bits << (bits.getType().getElementTypeBitWidth() - 1 - bit);
}

/// Negates `x` where the top bit of `bits` is set.
static Expr flipSign(Expr x, Expr bits) {
  return fromBits(toBits(x) ^ (bits & toBits(x.like(-0.0))));
}

/// Beyond these limits, three parts of pi / 2 are too few.
static Expr patchHuge(Expr result, llvm::StringRef name, Expr x) {
  if (x.b->isPortable())
    return select(abs(x) > 0x1p47, kNaN, result);
  return patch(result, abs(x) > (x.isDouble() ? 0x1p47 : 0x1p17),
               [&] { return callSleef(name, x); });
}

/// sin(|x| + quarters * pi / 2).
static Expr shiftedSine(Expr x, int quarters) {
  Angle a = reduceAngle(x);
  Expr quadrant = a.quadrant + quarters;
  return flipSign(select(isTopBitSet(toTop(quadrant, 0)), a.cosine, a.sine),
                  toTop(quadrant, 1));
}

Expr sin(Expr x) {
  return patchHuge(flipSign(shiftedSine(x, 0), toBits(x)), "sin", x);
}

Expr cos(Expr x) { return patchHuge(shiftedSine(x, 1), "cos", x); }

Expr tan(Expr x) {
  Angle a = reduceAngle(x);
  Expr odd = toTop(a.quadrant, 0);
  Expr isOdd = isTopBitSet(odd);
  Expr ratio =
      select(isOdd, a.cosine, a.sine) / select(isOdd, a.sine, a.cosine);
  return patchHuge(flipSign(ratio, odd ^ toBits(x)), "tan", x);
}

/// quarters * pi / 2 + atan(z), for |z| <= 1.
static Expr shiftedAtan(Expr z, Expr quarters) {
  auto [high, low] = getHalfPi(z);
  Expr square = z * z;
  Expr tail = fma(polynomial(square, kAtan), square * z, quarters * low);
  auto [sum, error] = fmaWithError(z, 1, quarters * high);
  return sum + (tail + error);
}

Expr atan(Expr x) {
  Expr isSteep = abs(x) > 1;
  Expr z = select(isSteep, -1 / atLeast(abs(x), 1), abs(x));
  return copySign(shiftedAtan(z, select(isSteep, x.like(1), 0)), x);
}

Expr atan2(Expr y, Expr x) {
  Expr rise = abs(y);
  Expr run = abs(x);
  Expr isSteep = rise > run;
  Expr z = select(isSteep, -run, rise) / select(isSteep, rise, run);
  // 0 / 0 and inf / inf.
  z = select(rise == run, select(rise == 0, 0, x.like(1)), z);
  Expr flat = select(isTopBitSet(toBits(x)), x.like(2), 0);
  return copySign(shiftedAtan(flipSign(z, toBits(x)), select(isSteep, 1, flat)),
                  y);
}

} // namespace heddle::formulas
