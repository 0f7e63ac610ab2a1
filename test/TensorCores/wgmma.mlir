// wgmma reads the layout that TMA writes.
// RUN: heddle run %s | FileCheck %s
// RUN: heddle run --as sm_90a %s | FileCheck %s
// RUN: heddle check %s | FileCheck %s
// RUN: %fails heddle run --as sm_90 %s | grep 'needs sm_90a'

!tile = memref<64x64xf16, 3>
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = none,
                                   oob = zero, interleave = none>
!operand = !nvgpu.warpgroup.descriptor<tensor = !tile>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>

// CHECK: {{^}}0 wrong
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %a = gpu.alloc host_shared () : memref<64x64xf16>
  affine.parallel (%i, %j) = (0, 0) to (64, 64) {
    %x = affine.apply affine_map<(i, j) -> ((5 * i + 3 * j + j floordiv 7) mod 13)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f16
    affine.store %real, %a[%i, %j] : memref<64x64xf16>
  }
  %d = gpu.alloc host_shared () : memref<64x64xf32>
  affine.parallel (%i, %j) = (0, 0) to (64, 64) {
    %x = affine.apply affine_map<(i, j) -> (0)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f32
    affine.store %real, %d[%i, %j] : memref<64x64xf32>
  }
  %expected = gpu.alloc host_shared () : memref<64x64xf32>
  affine.parallel (%i, %j) = (0, 0) to (64, 64) {
    %x = affine.apply affine_map<(i, j) -> (0)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f32
    affine.store %real, %expected[%i, %j] : memref<64x64xf32>
  }
  %any = memref.cast %a : memref<64x64xf16> to memref<*xf16>
  %map = nvgpu.tma.create.descriptor %any box[%c64, %c64] : memref<*xf16> -> !map
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1)
      workgroup(%tile : !tile) {
    %bytes = arith.constant 8192 : index
    %false = arith.constant false
    %barriers = nvgpu.mbarrier.create -> !barriers
    %loads = arith.cmpi eq, %t, %c0 : index
    scf.if %loads {
      nvgpu.mbarrier.init %barriers[%c0], %c1 : !barriers
      nvgpu.mbarrier.arrive.expect_tx %barriers[%c0], %bytes : !barriers
      nvgpu.tma.async.load %map[%c0, %c0], %barriers[%c0] to %tile : !map, !barriers -> !tile
    }
    gpu.barrier
    nvgpu.mbarrier.try_wait.parity %barriers[%c0], %false, %bytes : !barriers
    %operand = nvgpu.warpgroup.generate.descriptor %tile, %map : !tile, !map -> !operand
    %zeros = nvgpu.warpgroup.mma.init.accumulator -> !sums
    %sums = nvgpu.warpgroup.mma %operand, %operand, %zeros {transposeB, waitGroup = 0}
        : !operand, !operand, !sums -> !sums
    nvgpu.warpgroup.mma.store %sums, %d : !sums to memref<64x64xf32>
    gpu.terminator
  }
  linalg.matmul ins(%a, %a : memref<64x64xf16>, memref<64x64xf16>)
      outs(%expected : memref<64x64xf32>)
  %wrong = affine.parallel (%i, %j) = (0, 0) to (64, 64) reduce ("addi") -> i32 {
    %x = affine.load %d[%i, %j] : memref<64x64xf32>
    %y = affine.load %expected[%i, %j] : memref<64x64xf32>
    %differs = arith.cmpf une, %x, %y : f32
    %one = arith.extui %differs : i1 to i32
    affine.yield %one : i32
  }
  gpu.printf "%d wrong\n", %wrong : i32
  return
}
