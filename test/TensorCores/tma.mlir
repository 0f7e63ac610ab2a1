// TMA and mbarriers.
// RUN: heddle run %s | FileCheck %s
// RUN: %check-gpu
// RUN: heddle check %s | FileCheck %s
// RUN: sed '/^ *nvgpu.mbarrier.try_wait/d' %s | not heddle check - 2>&1 | grep 'error: data-race'

// A barrier that expects more bytes than come is an error, and no hang.
// RUN: sed 's/constant 1024/constant 1040/' %s | %fails heddle run - \
// RUN:   | grep 'error: .* would hang'
// RUN: sed 's/20x24xf32/20x23xf32/; s/(20, 24)/(20, 23)/' %s | %fails heddle run - \
// RUN:   | grep 'error: the tensor.s rows must be a multiple of 16 bytes'

// RUN: %double heddle run --target cuda %s | FileCheck %s --check-prefix=DRIVER
// DRIVER: cuTensorMapEncodeTiled 7 2 d1 24 96 16 2

!box = memref<16x16xf32, 3>
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !box, swizzle = swizzle_64b, l2promo = none,
                                   oob = zero, interleave = none>

// The box hangs over the corner of A[i, j] = 100i + j, and is stored back at [0, 0].
// CHECK: ( 1012, 1013 )
// CHECK: ( 1923, 0 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %c12 = arith.constant 12 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %a = gpu.alloc host_shared () : memref<20x24xf32>
  affine.parallel (%i, %j) = (0, 0) to (20, 24) {
    %x = affine.apply affine_map<(i, j) -> (100 * i + j)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f32
    affine.store %real, %a[%i, %j] : memref<20x24xf32>
  }
  %any = memref.cast %a : memref<20x24xf32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %any box[%c16, %c16] : memref<*xf32> -> !map
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%box : !box) {
    %bytes = arith.constant 1024 : index
    %false = arith.constant false
    %barriers = nvgpu.mbarrier.create -> !barriers
    %loads = arith.cmpi eq, %t, %c0 : index
    nvgpu.mbarrier.init %barriers[%c0], %c1, predicate = %loads : !barriers
    gpu.barrier
    scf.if %loads {
      nvgpu.mbarrier.arrive.expect_tx %barriers[%c0], %bytes : !barriers
      nvgpu.tma.async.load %map[%c12, %c10], %barriers[%c0] to %box : !map, !barriers -> !box
    }
    nvgpu.mbarrier.try_wait.parity %barriers[%c0], %false, %bytes : !barriers
    %stores = arith.cmpi eq, %t, %c1 : index
    scf.if %stores {
      nvgpu.tma.async.store %box to %map[%c0, %c0] : !box -> !map
      nvvm.cp.async.bulk.commit.group
      nvvm.cp.async.bulk.wait_group 0
    }
    gpu.terminator
  }
  %inside = vector.load %a[%c0, %c0] : memref<20x24xf32>, vector<2xf32>
  vector.print %inside : vector<2xf32>
  %edge = vector.load %a[%c9, %c11] : memref<20x24xf32>, vector<2xf32>
  vector.print %edge : vector<2xf32>
  return
}
