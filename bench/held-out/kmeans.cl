// kmeans: the nearest of 20 centres to each of 20,000 points with 12 features, one thread per point.
// Points are stored a feature at a time. All three sizes are known only at run time.
//! grid: 105
//! block: 192
//! input: f32 240000 -1 2
//! input: f32 240 -1 2
//! input: i32 2 20000 1
//! input: i32 2 12 1
//! input: i32 2 20 1
//! output: i32 20000
//! launches: 8
//! repeats: 10
//! checksum: 141.2626
//! tolerance: 1e-5

kernel __attribute__((reqd_work_group_size(192, 1, 1)))
void kmeans(global const float *restrict points, global const float *restrict centres,
            global const int *restrict point_count, global const int *restrict feature_count,
            global const int *restrict centre_count, global int *restrict out) {
  INDEX i = get_global_id(0), n = point_count[1], features = feature_count[1], k = centre_count[1];
  if (i < n) {
    float least = INFINITY;
    int nearest = 0;
    for (INDEX c = 0; c < k; c++) {
      float sum = 0.0f;
      for (INDEX f = 0; f < features; f++) {
        float d = points[f * n + i] - centres[c * features + f];
        sum = fma(d, d, sum);
      }
      if (sum < least) {
        least = sum;
        nearest = c;
      }
    }
    out[i] = nearest;
  }
}
