// binary_search: the lower bound of 40,000 keys among 100,000 sorted integers, one thread per key.
// Blocks of 250 threads. Both counts are known only at run time.
//! grid: 160
//! block: 250
//! input: i32 100000 4 4
//! input: i32 40000 0 400000
//! input: i32 2 100000 1
//! input: i32 2 40000 1
//! output: i32 40000
//! launches: 8
//! repeats: 10
//! checksum: 4141979
//! tolerance: 1e-5

kernel __attribute__((reqd_work_group_size(250, 1, 1)))
void binary_search(global const int *restrict sorted, global const int *restrict keys,
                   global const int *restrict n, global const int *restrict count,
                   global int *restrict out) {
  INDEX i = get_global_id(0);
  if (i < count[1]) {
    int key = keys[i];
    INDEX low = 0, high = n[1];
    while (low < high) {
      INDEX middle = (low + high) >> 1;
      if (sorted[middle] < key) low = middle + 1;
      else high = middle;
    }
    out[i] = low;
  }
}
