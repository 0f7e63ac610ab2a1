// RUN: %check-targets
// NOT-ON: vulkan (shapes)

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
!half = !gpu.mma_matrix<16x16xf16, "COp">

func.func private @show(%m: memref<16x16xf32>) {
  %c1 = arith.constant 1 : index
  %c14 = arith.constant 14 : index
  %f0 = arith.constant 0.0 : f32
  %corner = vector.transfer_read %m[%c14, %c1], %f0 : memref<16x16xf32>, vector<2x2xf32>
  vector.print %corner : vector<2x2xf32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %i0 = arith.constant 0 : i32
  %f1 = arith.constant 1.0 : f32
  // rows[i][j] is i, with padding after each row.
  %rows = memref.alloc() : memref<16x24xf16>
  %bytes = memref.alloc() : memref<16x16xi8>
  %out = memref.alloc() : memref<16x16xf32>
  affine.parallel (%i, %j) = (0, 0) to (16, 16) {
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f16
    affine.store %x, %rows[%i, %j] : memref<16x24xf16>
    %negated = arith.subi %c0, %i : index
    %byte = arith.index_cast %negated : index to i8
    affine.store %byte, %bytes[%i, %j] : memref<16x16xi8>
  }

  // 2 * (16 * i * j + 1) - 1
  // CHECK: ( ( 449, 897 ), ( 481, 961 ) )
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %lhs = gpu.subgroup_mma_load_matrix %rows[%c0, %c0] {leadDimension = 24 : index}
        : memref<16x24xf16> -> !a
    %rhs = gpu.subgroup_mma_load_matrix %rows[%c0, %c0] {leadDimension = 24 : index, transpose}
        : memref<16x24xf16> -> !b
    %ones = gpu.subgroup_mma_constant_matrix %f1 : !c
    %product = gpu.subgroup_mma_compute %lhs, %rhs, %ones : !a, !b -> !c
    %twice = gpu.subgroup_mma_elementwise addf %product, %product : (!c, !c) -> !c
    %less = gpu.subgroup_mma_elementwise subf %twice, %ones : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %less, %out[%c0, %c0] {leadDimension = 16 : index}
        : !c, memref<16x16xf32>
    gpu.terminator
  }
  call @show(%out) : (memref<16x16xf32>) -> ()

  // Sixteen ones added to 2048 in f16 would each be rounded away.
  // CHECK-NEXT: ( ( 2064, 2064 ), ( 2064, 2064 ) )
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f16
    %large = arith.constant 2048.0 : f16
    %lhs = gpu.subgroup_mma_constant_matrix %one : !a
    %rhs = gpu.subgroup_mma_constant_matrix %one : !b
    %start = gpu.subgroup_mma_constant_matrix %large : !half
    %sum = gpu.subgroup_mma_compute %lhs, %rhs, %start : !a, !b -> !half
    %wide = gpu.subgroup_mma_elementwise extf %sum : (!half) -> !c
    gpu.subgroup_mma_store_matrix %wide, %out[%c0, %c0] {leadDimension = 16 : index}
        : !c, memref<16x16xf32>
    gpu.terminator
  }
  call @show(%out) : (memref<16x16xf32>) -> ()

  // Each thread negates its own 8 elements, and the store transposes them.
  // CHECK-NEXT: ( ( -1, -2 ), ( -1, -2 ) )
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %narrow = gpu.subgroup_mma_load_matrix %rows[%c0, %c0] {leadDimension = 24 : index}
        : memref<16x24xf16> -> !half
    %wide = gpu.subgroup_mma_elementwise extf %narrow : (!half) -> !c
    %negated = scf.for %i = %c0 to %c8 step %c1 iter_args(%m = %wide) -> !c {
      %x = gpu.subgroup_mma_extract_thread_local %m[%i] : !c -> f32
      %y = arith.negf %x : f32
      %next = gpu.subgroup_mma_insert_thread_local %y, %m[%i] : f32, !c -> !c
      scf.yield %next : !c
    }
    gpu.subgroup_mma_store_matrix %negated, %out[%c0, %c0] {leadDimension = 16 : index, transpose}
        : !c, memref<16x16xf32>
    gpu.terminator
  }
  call @show(%out) : (memref<16x16xf32>) -> ()

  // Row 3 is -3 times the sum of 0 to -15.
  // CHECK-NEXT: 360
  %sums = memref.alloc() : memref<16x16xi32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %lhs = gpu.subgroup_mma_load_matrix %bytes[%c0, %c0] {leadDimension = 16 : index}
        : memref<16x16xi8> -> !gpu.mma_matrix<16x16xsi8, "AOp">
    %rhs = gpu.subgroup_mma_load_matrix %bytes[%c0, %c0] {leadDimension = 16 : index}
        : memref<16x16xi8> -> !gpu.mma_matrix<16x16xsi8, "BOp">
    %zeros = gpu.subgroup_mma_constant_matrix %i0 : !gpu.mma_matrix<16x16xi32, "COp">
    %product = gpu.subgroup_mma_compute %lhs, %rhs, %zeros
        : !gpu.mma_matrix<16x16xsi8, "AOp">, !gpu.mma_matrix<16x16xsi8, "BOp">
        -> !gpu.mma_matrix<16x16xi32, "COp">
    gpu.subgroup_mma_store_matrix %product, %sums[%c0, %c0] {leadDimension = 16 : index}
        : !gpu.mma_matrix<16x16xi32, "COp">, memref<16x16xi32>
    gpu.terminator
  }
  %sum = memref.load %sums[%c3, %c7] : memref<16x16xi32>
  vector.print %sum : i32
  return
}
