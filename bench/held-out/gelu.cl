// gelu: adds a bias to 400 rows of 768 f16 activations and applies the tanh form of GELU in f32.
// One thread per packed pair, with flat i32 indices. The sizes are known only at run time.
// Clearing the top exponent bit of each half keeps the random input finite.
//! grid: 600
//! block: 256
//! input: i32 153600 1640531527 16777216
//! input: f32 768 -2 4
//! input: i32 2 153600 1
//! input: i32 2 768 1
//! output: f32 307200
//! launches: 10
//! repeats: 10
//! variants: FLOAT16 VLOAD_HALF
//! checksum: 322.525
//! tolerance: 2e-5

// PoCL lacks cl_khr_fp16, but both peers take Clang's _Float16.
static float widen(ushort bits) {
#if defined(FLOAT16)
  return __builtin_bit_cast(_Float16, bits);
#elif defined(VLOAD_HALF)
  return vload_half(0, (private const half *)&bits);
#endif
}

static float activate(float v) {
  float t = tanh(v * fma(0.035677407f, v * v, 0.7978846f));
  return fma(0.5f * v, t, 0.5f * v);
}

kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void gelu(global const uint *restrict x, global const float *restrict bias,
          global const int *restrict pairs, global const int *restrict width,
          global float *restrict out) {
  INDEX i = get_global_id(0);
  if (i < pairs[1]) {
    INDEX col = 2 * i % width[1];
    uint word = x[i] & 0xBFFFBFFFu;
    out[2 * i] = activate(widen(word) + bias[col]);
    out[2 * i + 1] = activate(widen(word >> 16) + bias[col + 1]);
  }
}
