// Makes operands for accuracy.py's kernels, and measures their results.
//
// Built for each function, with FUNCTION, ARITY, BITS, STRIDE and SEED defined.

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define PASTE(a, b) a##b
#define LONG_DOUBLE(name) PASTE(name, l)
#define rsqrtl(x) (1 / sqrtl(x))

#if BITS == 32
typedef float Real;
typedef uint32_t Bits;
typedef double Wide;
#define LIMIT(name) FLT_##name
#else
typedef double Real;
typedef uint64_t Bits;
typedef long double Wide;
#define LIMIT(name) DBL_##name
_Static_assert(LDBL_MANT_DIG > DBL_MANT_DIG, "the reference is too narrow");
#endif

typedef union {
  Real real;
  Bits bits;
} Number;

// clang-format off
static const Real edges[] = {
    0, LIMIT(TRUE_MIN), LIMIT(MIN), LIMIT(EPSILON), 0.5 - LIMIT(EPSILON) / 4,
    0.5, 1, 1 + LIMIT(EPSILON), 2, 3, 4, 10, 88.72283, 89.41598, 103.9, 128, 149,
    709.782712, 710.4758, 745.1, 0x1p17, 0x1p24 - 1, 0x1p47, LIMIT(MAX),
    INFINITY, NAN};
// clang-format on
enum { kEdges = 2 * sizeof edges / sizeof *edges };

enum { kSize = 4096 };
static Real *xs, *ys, *results;
/// The kernel's f64 results, which serve as the reference for f32.
static double *wide;

static uint64_t made, digest;
static double worst;
static Real worstX, worstY;

/// The start of a memref's descriptor.
typedef struct {
  void *allocated, *data;
} MemRef;

void _mlir_ciface_attach(MemRef *x, MemRef *y, MemRef *result, MemRef *exact) {
  xs = x->data;
  ys = y->data;
  results = result->data;
  wide = exact->data;
}

static uint64_t mix(uint64_t n) {
  n = (n ^ n >> 31) * 0x9E3779B97F4A7C15;
  n = (n ^ n >> 29) * 0x9E3779B97F4A7C15;
  return n ^ n >> 32;
}

static uint64_t draw(void) {
  static uint64_t state = (uint64_t)(SEED + 1) << 40;
  return mix(++state);
}

/// In (-1, 1).
static double uniform(void) { return (int64_t)draw() * 0x1p-63; }

static Real edge(uint64_t n) {
  return edges[n % kEdges / 2] * (n % 2 ? -1 : 1);
}

static Real sample(void) {
  switch (draw() % 8) {
  case 0:
    return (Number){.bits = draw()}.real;
  case 1:
    return edge(draw());
  case 2:
    return 1 + ldexp(uniform(), -(int)(draw() % LIMIT(MANT_DIG)));
  case 3:
    return rint(ldexp(uniform(), draw() % 50)) * M_PI_2;
  case 4:
    return rint(uniform() * 20);
  case 5:
    return uniform() * LIMIT(MAX_EXP);
  default:
    return ldexp(uniform(), draw() % 6);
  }
}

/// Fills the operands. Returns false after 2^32 / STRIDE of them.
bool fill(void) {
  uint64_t first = made;
  made += kSize;
  // Random operands among the bit patterns show if a lane sways its neighbours.
  for (int64_t i = 0; i < kSize; ++i)
    xs[i] = BITS == 32 && ARITY == 1 && (STRIDE == 1 || i % 4)
                ? (Number){.bits = (first + i) * STRIDE + SEED}.real
                : sample();
  // The second choice spreads the results of pow over the whole range.
  for (int64_t i = 0; ARITY == 2 && i < kSize; ++i)
    ys[i] = draw() % 4 ? sample()
                       : uniform() * 1.2 * LIMIT(MAX_EXP) / log2(fabs(xs[i]));
  if (first * STRIDE < 1ull << 32)
    return true;
  // The last round has every pair of edge cases.
  for (int64_t i = 0; i < kEdges * kEdges; ++i) {
    xs[i] = edge(i);
    ys[i] = edge(i / kEdges);
  }
  return (first - kSize) * STRIDE < 1ull << 32;
}

/// In units of the last place of `exact`. Infinite for a wrong special value.
static double measure(Real result, Wide exact) {
  Real nearest = exact;
  if (isnan(result) || isnan(exact))
    return isnan(result) && isnan(exact) ? 0 : INFINITY;
  if (!signbit(result) != !signbit(nearest))
    return INFINITY;
  if (isinf(nearest) || exact == 0 || exact == 1 || exact == -1)
    return result == nearest ? 0 : INFINITY;
  Number binade = {.real = nearest};
  // A value that rounds up to a power of two belongs to the binade below.
  binade.bits -= nearest < 0 ? nearest < exact : nearest > exact;
  binade.bits &= (Number){.real = INFINITY}.bits;
  Wide unit = binade.real > 0 ? binade.real : LIMIT(MIN);
  return fabs((double)((result - exact) / (unit * LIMIT(EPSILON))));
}

void judge(void) {
  for (int64_t i = 0; i < kSize; ++i) {
#if BITS == 32
    Wide exact = wide[i];
#elif ARITY == 1
    Wide exact = LONG_DOUBLE(FUNCTION)(xs[i]);
#else
    Wide exact = LONG_DOUBLE(FUNCTION)(xs[i], ys[i]);
#endif
    double error = measure(results[i], exact);
    if (error > worst) {
      worst = error;
      worstX = xs[i];
      worstY = ARITY == 2 ? ys[i] : 0;
    }
    // NaNs may differ in their sign and payload.
    Number result = {.real = isnan(results[i]) ? NAN : results[i]};
    digest += (result.bits ^ (uint64_t)result.bits >> 31) * (2 * i + 1);
  }
}

void report(void) {
  printf("%.3f %016llx %a", worst, (unsigned long long)digest, worstX);
  if (ARITY == 2)
    printf(",%a", worstY);
  puts("");
}
