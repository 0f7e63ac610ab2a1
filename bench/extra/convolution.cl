// convolution: a 5 x 5 filter over a 500 x 720 image padded with zeros, one thread per pixel.
// A block of 24 x 10 threads stages its tile and halo as f16 and accumulates in f32.
//! grid: 30 50
//! block: 24 10
//! input: f32 360000 -1 2
//! input: f32 25 -1 2
//! output: f32 360000
//! launches: 4
//! repeats: 10
//! variants: FLOAT16 VLOAD_HALF
//! checksum: 652.965
//! tolerance: 1e-5

// PoCL lacks cl_khr_fp16, but both peers take Clang's _Float16.
#if defined(FLOAT16)
typedef _Float16 cell;
static float get(local const cell *p) { return *p; }
static void put(local cell *p, float v) { *p = (_Float16)v; }
#elif defined(VLOAD_HALF)
typedef ushort cell;
static float get(local const cell *p) { return vload_half(0, (local const half *)p); }
static void put(local cell *p, float v) { vstore_half(v, 0, (local half *)p); }
#endif

kernel __attribute__((reqd_work_group_size(24, 10, 1)))
void convolution(global const float *restrict image, global const float *restrict filter,
                 global float *restrict out) {
  local cell tile[14][28];
  INDEX tx = get_local_id(0), ty = get_local_id(1);
  INDEX left = get_group_id(0) * 24, top = get_group_id(1) * 10;
  for (INDEX y = ty; y < 14; y += 10)
    for (INDEX x = tx; x < 28; x += 24) {
      INDEX r = top - 2 + y, c = left - 2 + x;
      put(&tile[y][x], r >= 0 && r < 500 && c >= 0 && c < 720 ? image[r * 720 + c] : 0.0f);
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
#pragma unroll
  for (INDEX dy = 0; dy < 5; dy++)
#pragma unroll
    for (INDEX dx = 0; dx < 5; dx++)
      sum = fma(get(&tile[ty + dy][tx + dx]), filter[dy * 5 + dx], sum);
  out[(top + ty) * 720 + left + tx] = sum;
}
