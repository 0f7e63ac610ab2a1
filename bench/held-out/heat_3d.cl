// heat_3d: a seven-point diffusion step in f64 on 40 x 80 x 100 cells inside a layer of ghost cells.
// A block of 20 x 10 threads marches along z, with each plane's tile and halo in workgroup memory.
//! grid: 5 8
//! block: 20 10
//! input: f32 351288 -1 2
//! output: f32 320000
//! launches: 8
//! repeats: 10
//! checksum: -167.4216
//! tolerance: 1e-5

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel __attribute__((reqd_work_group_size(20, 10, 1)))
void heat_3d(global const float *restrict x, global float *restrict out) {
  local double tile[12][22];
  INDEX tx = get_local_id(0), ty = get_local_id(1);
  INDEX col = get_global_id(0), row = get_global_id(1), cell = (row + 1) * 102 + col + 1;
  double behind = x[cell], centre = x[82 * 102 + cell];
  for (INDEX plane = 0; plane < 40; plane++) {
    INDEX i = (plane + 1) * 82 * 102 + cell;
    double ahead = x[i + 82 * 102];
    tile[ty + 1][tx + 1] = centre;
    if (tx == 0) tile[ty + 1][0] = x[i - 1];
    if (tx == 19) tile[ty + 1][21] = x[i + 1];
    if (ty == 0) tile[0][tx + 1] = x[i - 102];
    if (ty == 9) tile[11][tx + 1] = x[i + 102];
    barrier(CLK_LOCAL_MEM_FENCE);
    double along_x = tile[ty + 1][tx] + tile[ty + 1][tx + 2];
    double along_y = tile[ty][tx + 1] + tile[ty + 2][tx + 1];
    double around = (along_x + along_y) + (behind + ahead);
    out[(plane * 80 + row) * 100 + col] = fma(0.1, around, 0.4 * centre);
    barrier(CLK_LOCAL_MEM_FENCE);
    behind = centre;
    centre = ahead;
  }
}
