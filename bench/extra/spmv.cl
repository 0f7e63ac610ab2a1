// spmv: a 30,000 x 30,000 sparse matrix in CSR form times a vector, one thread per row.
// Rows hold 1 to 31 entries at random columns. The row count is known only at run time.
//! grid: 235
//! block: 128
//! input: i32 30001 16 16
//! input: i32 480016 0 30000
//! input: f32 480016 -1 2
//! input: f32 30000 -1 2
//! input: i32 2 30000 1
//! output: f32 30000
//! launches: 15
//! repeats: 10
//! checksum: -60.6817
//! tolerance: 1e-5

kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void spmv(global const int *restrict starts, global const int *restrict columns,
          global const float *restrict values, global const float *restrict x,
          global const int *restrict rows, global float *restrict out) {
  INDEX row = get_global_id(0), n = rows[1];
  if (row < n) {
    float dot = 0.0f;
    for (INDEX j = starts[row], end = starts[row + 1]; j < end; j++)
      dot = fma(values[j], x[columns[j]], dot);
    out[row] = dot;
  }
}
