// bitonic_sort: sorts each of 64 runs of 512 integers in workgroup memory, two keys per thread.
// 45 compare-and-swap steps with a barrier after each, and i32 index arithmetic.
//! grid: 64
//! block: 256
//! input: i32 32768 0 1000000
//! output: i32 32768
//! launches: 4
//! repeats: 10
//! variants: ROLLED UNROLLED
//! checksum: 3.95307e+06
//! tolerance: 1e-5

#if defined(UNROLLED)
#define UNROLL _Pragma("unroll")
#elif defined(ROLLED)
#define UNROLL
#endif

kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void bitonic_sort(global const int *restrict x, global int *restrict out) {
  local int keys[512];
  INDEX t = get_local_id(0), base = get_group_id(0) * 512;
  keys[t] = x[base + t];
  keys[t + 256] = x[base + t + 256];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (INDEX size = 2; size <= 512; size <<= 1) {
    bool ascending = (t & (size >> 1)) == 0;
    UNROLL for (INDEX stride = size >> 1; stride > 0; stride >>= 1) {
      INDEX low = 2 * t - (t & (stride - 1)), high = low + stride;
      int a = keys[low], b = keys[high];
      if ((a > b) == ascending) {
        keys[low] = b;
        keys[high] = a;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[base + t] = keys[t];
  out[base + t + 256] = keys[t + 256];
}
