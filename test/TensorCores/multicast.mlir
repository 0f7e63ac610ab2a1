// One block's TMA load reaches both blocks of its cluster.
// RUN: heddle run %s | FileCheck %s
// RUN: %check-gpu
// RUN: %fails heddle check %s | grep 'error: Heddle cannot check this'

!box = memref<8x8xf32, 3>
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !box, swizzle = none, l2promo = none, oob = zero,
                                   interleave = none>

// CHECK-DAG: block 0 has 2.5
// CHECK-DAG: block 1 has 2.5
module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @share(%map: !map) workgroup(%box : !box) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c7 = arith.constant 7 : index
      %bytes = arith.constant 256 : index
      %both = arith.constant 3 : i16
      %false = arith.constant false
      %barriers = nvgpu.mbarrier.create -> !barriers
      nvgpu.mbarrier.init %barriers[%c0], %c1 : !barriers
      nvgpu.mbarrier.arrive.expect_tx %barriers[%c0], %bytes : !barriers
      nvvm.cluster.arrive
      nvvm.cluster.wait
      %block = gpu.block_id x
      %loads = arith.cmpi eq, %block, %c1 : index
      scf.if %loads {
        nvgpu.tma.async.load %map[%c0, %c0], %barriers[%c0] to %box multicast_mask = %both
            : !map, !barriers -> !box
      }
      nvgpu.mbarrier.try_wait.parity %barriers[%c0], %false, %bytes : !barriers
      %x = memref.load %box[%c7, %c7] : !box
      gpu.printf "block %ld has %g\n", %block, %x : index, f32
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %value = arith.constant 2.5 : f32
    %a = gpu.alloc() : memref<8x8xf32>
    gpu.memset %a, %value : memref<8x8xf32>, f32
    %any = memref.cast %a : memref<8x8xf32> to memref<*xf32>
    %map = nvgpu.tma.create.descriptor %any box[%c8, %c8] : memref<*xf32> -> !map
    gpu.launch_func @device::@share clusters in (%c2, %c1, %c1)
        blocks in (%c2, %c1, %c1) threads in (%c1, %c1, %c1) args(%map : !map)
    return
  }
}
