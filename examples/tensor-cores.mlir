// One subgroup multiplies two 16x16 matrices, as tensor cores do.
// `heddle run examples/tensor-cores.mlir -e multiply --arg 0.5 --arg 3 --as sm_90`
// runs an H100's instructions for it, with no GPU.

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

func.func @multiply(%a: memref<16x16xf16>, %b: memref<16x16xf16>) -> memref<16x16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %c = gpu.alloc () : memref<16x16xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    // Each of the 32 threads holds a part of each matrix.
    %lhs = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 16 : index}
        : memref<16x16xf16> -> !a
    %rhs = gpu.subgroup_mma_load_matrix %b[%c0, %c0] {leadDimension = 16 : index}
        : memref<16x16xf16> -> !b
    %start = gpu.subgroup_mma_constant_matrix %zero : !c
    %product = gpu.subgroup_mma_compute %lhs, %rhs, %start : !a, !b -> !c
    gpu.subgroup_mma_store_matrix %product, %c[%c0, %c0] {leadDimension = 16 : index}
        : !c, memref<16x16xf32>
    gpu.terminator
  }
  return %c : memref<16x16xf32>
}
