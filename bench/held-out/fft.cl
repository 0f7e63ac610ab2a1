// fft: the Fourier transform of each of 256 rows of 256 complex floats, one block per row.
// Eight radix-2 Stockham stages in workgroup memory, with a table of twiddles made by the block.
// PoCL 7.1's default work-group method gives wrong results here.
//! grid: 256
//! block: 128
//! input: f32 131072 -1 2
//! output: f32 131072
//! launches: 8
//! repeats: 10
//! variants: ROLLED UNROLLED
//! pocl: cbs
//! checksum: 1375.08
//! tolerance: 2e-5

kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void fft(global const float *restrict x, global float *restrict out) {
  local float re[256], im[256], cosines[128], sines[128];
  INDEX t = get_local_id(0), row = get_group_id(0) * 512;
  float angle = (int)t * -0.024543693f;
  cosines[t] = cos(angle);
  sines[t] = sin(angle);
#pragma unroll
  for (INDEX part = 0; part < 256; part += 128) {
    INDEX j = part + t;
    re[j] = x[row + 2 * j];
    im[j] = x[row + 2 * j + 1];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#if defined(UNROLLED)
#pragma unroll
#endif
  for (INDEX stage = 0; stage < 8; stage++) {
    INDEX span = 1 << stage, k = t & (span - 1), twiddle = k << (7 - stage);
    float wr = cosines[twiddle], wi = sines[twiddle];
    float ar = re[t], ai = im[t], br = re[t + 128], bi = im[t + 128];
    float pr = fma(wr, br, -(wi * bi)), pi = fma(wr, bi, wi * br);
    barrier(CLK_LOCAL_MEM_FENCE);
    INDEX low = 2 * t - k, high = low + span;
    re[low] = ar + pr;
    im[low] = ai + pi;
    re[high] = ar - pr;
    im[high] = ai - pi;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (INDEX part = 0; part < 256; part += 128) {
    INDEX j = part + t;
    out[row + 2 * j] = re[j];
    out[row + 2 * j + 1] = im[j];
  }
}
