// Barriers in shared memory.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

// CHECK: !barrier = !nvgpu.mbarrier.group<
!barrier = !nvgpu.mbarrier.barrier<memorySpace = #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = memref<32xf32, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>

func.func @wait(%n: index, %map: !map, %tile: memref<32xf32, 3>) {
  %even = arith.constant 0 : index
  %b = nvgpu.mbarrier.create -> !barrier
  // CHECK: [[FIRST:%first.+]] = arith.constant 0 : index
  // CHECK-NEXT: nvgpu.mbarrier.init %b{{.}}[[FIRST]]], %n
  nvgpu.mbarrier.init %b, %n : !barrier
  // CHECK: [[FIRST:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: nvgpu.tma.async.load %map[%n], %b{{.}}[[FIRST]]] to %tile
  nvgpu.tma.async.load %map[%n], %b to %tile : !map, !barrier -> memref<32xf32, 3>
  // CHECK: [[ODD:%.+]] = arith.index_cast %even : index to i1
  // CHECK-NEXT: nvgpu.mbarrier.try_wait.parity %b[%n], [[ODD]], %n
  nvgpu.mbarrier.try_wait.parity %b[%n], %even, %n : !barrier
  return
}
