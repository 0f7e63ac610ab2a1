// DEFINE: %{run} = %fails heddle run --as sm_75 %s -e
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: %{run} shape | %{check} SHAPE
func.func @shape() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %buffer = memref.alloc() : memref<16x16xf16>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f16
    // SHAPE: :[[@LINE+2]]:10: error: sm_75 cannot hold a '!gpu.mma_matrix<12x12xf16, "COp">'
    // SHAPE: note: {{.*}} 16x16x16, 32x8x16 and 8x32x16
    %m = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<12x12xf16, "COp">
    gpu.subgroup_mma_store_matrix %m, %buffer[%c0, %c0] {leadDimension = 16 : index}
        : !gpu.mma_matrix<12x12xf16, "COp">, memref<16x16xf16>
    gpu.terminator
  }
  return
}

// RUN: %{run} too_new | %{check} NEW
func.func @too_new() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    // NEW: :[[@LINE+1]]:5: error: 'nvvm.cp.async.commit.group' needs sm_80 or later, not sm_75
    nvvm.cp.async.commit.group
    gpu.terminator
  }
  return
}
