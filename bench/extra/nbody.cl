// nbody: the gravitational acceleration of 1200 bodies in f64, one thread per body.
// Blocks of 100 threads pass the bodies (x, y, z, mass) through workgroup memory a tile at a time.
// Their number, a multiple of 100, is known only at run time.
//! grid: 12
//! block: 100
//! input: f32 4800 0 1
//! output: f32 3600
//! launches: 5
//! repeats: 10
//! variants: ROLLED UNROLLED
//! checksum: -10151.7
//! tolerance: 1e-5

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(100, 1, 1)))
void nbody(global const float *restrict bodies, global float *restrict out) {
  local double tile[100][4];
  INDEX t = get_local_id(0), i = get_global_id(0), n = get_global_size(0);
  double x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
  double ax = 0.0, ay = 0.0, az = 0.0;
  for (INDEX first = 0; first < n; first += 100) {
#pragma unroll
    for (INDEX k = 0; k < 4; k++) tile[t][k] = bodies[4 * (first + t) + k];
    barrier(CLK_LOCAL_MEM_FENCE);
#if defined(UNROLLED)
#pragma unroll
#endif
    for (INDEX j = 0; j < 100; j++) {
      double dx = tile[j][0] - x, dy = tile[j][1] - y, dz = tile[j][2] - z;
      double inverse = rsqrt(fma(dz, dz, fma(dy, dy, fma(dx, dx, 0.01))));
      double pull = tile[j][3] * (inverse * inverse * inverse);
      ax = fma(dx, pull, ax);
      ay = fma(dy, pull, ay);
      az = fma(dz, pull, az);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[3 * i] = ax;
  out[3 * i + 1] = ay;
  out[3 * i + 2] = az;
}
