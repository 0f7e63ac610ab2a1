// A 16x24 by 24x16 product in tiles of 8, with a bias, a scale and a ReLU. Each block has two
// subgroups.

// REQUIRES: vulkan-matrices
// RUN: heddle run --target vulkan %s | FileCheck %s
// RUN: heddle build --target vulkan --arch subgroup=8 %s -o - | spirv-val --target-env vulkan1.3 -

!a = !gpu.mma_matrix<8x8xf16, "AOp">
!b = !gpu.mma_matrix<8x8xf16, "BOp">
!c = !gpu.mma_matrix<8x8xf32, "COp">

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c24 = arith.constant 24 : index
  %lhs = memref.alloc() : memref<16x24xf16>
  %rhs = memref.alloc() : memref<24x16xf16>
  %out = memref.alloc() : memref<16x16xf32>
  affine.parallel (%i, %k) = (0, 0) to (16, 24) {
    %n = affine.apply affine_map<(i, k) -> ((i * 5 + k * 3 + (i + k) floordiv 5) mod 7 - 3)>(%i, %k)
    %word = arith.index_cast %n : index to i32
    %x = arith.sitofp %word : i32 to f16
    affine.store %x, %lhs[%i, %k] : memref<16x24xf16>
    affine.store %x, %rhs[23 - %k, %i] : memref<24x16xf16>
  }
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %bias = arith.constant 3.0 : f32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
    %subgroup = gpu.subgroup_id : index
    %i = arith.muli %b, %c8 : index
    %j = arith.muli %subgroup, %c8 : index
    %start = gpu.subgroup_mma_constant_matrix %bias : !c
    %sum = scf.for %k = %c0 to %c24 step %c8 iter_args(%so_far = %start) -> !c {
      %x = gpu.subgroup_mma_load_matrix %lhs[%i, %k] {leadDimension = 24 : index}
          : memref<16x24xf16> -> !a
      %y = gpu.subgroup_mma_load_matrix %rhs[%k, %j] {leadDimension = 16 : index}
          : memref<24x16xf16> -> !b
      %next = gpu.subgroup_mma_compute %x, %y, %so_far : !a, !b -> !c
      scf.yield %next : !c
    }
    %halves = gpu.subgroup_mma_constant_matrix %half : !c
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !c
    %scaled = gpu.subgroup_mma_elementwise mulf %sum, %halves : (!c, !c) -> !c
    %relu = gpu.subgroup_mma_elementwise maxf %scaled, %zeros : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %relu, %out[%i, %j] {leadDimension = 16 : index}
        : !c, memref<16x16xf32>
    gpu.terminator
  }

  // CHECK-COUNT-256: right
  // CHECK-NOT: {{.}}
  affine.parallel (%i, %j) = (0, 0) to (16, 16) {
    %sum = affine.for %k = 0 to 24 iter_args(%so_far = %bias) -> f32 {
      %x = affine.load %lhs[%i, %k] : memref<16x24xf16>
      %y = affine.load %rhs[%k, %j] : memref<24x16xf16>
      %product = arith.mulf %x, %y : f16
      %wide = arith.extf %product : f16 to f32
      %next = arith.addf %so_far, %wide : f32
      affine.yield %next : f32
    }
    %scaled = arith.mulf %sum, %half : f32
    %wanted = arith.maximumf %scaled, %zero : f32
    %seen = affine.load %out[%i, %j] : memref<16x16xf32>
    %same = arith.cmpf oeq, %seen, %wanted : f32
    scf.if %same {
      gpu.printf "right\n"
    }
  }
  return
}
