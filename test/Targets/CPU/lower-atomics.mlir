// RUN: heddle-opt %s --heddle-lower-atomics | FileCheck %s

// CHECK-LABEL: @native
// CHECK: llvm.atomicrmw add %{{.*}}, %arg1 acq_rel
func.func @native(%global: memref<i32>, %x: i32) {
  %old = memref.atomic_rmw addi %x, %global[] : (i32, memref<i32>) -> i32
  return
}

// CHECK-LABEL: @by_exchange
// CHECK: scf.while
// CHECK: arith.mulf
// CHECK: llvm.cmpxchg
func.func @by_exchange(%global: memref<f32>, %x: f32) {
  %old = memref.atomic_rmw mulf %x, %global[] : (f32, memref<f32>) -> f32
  return
}

// CHECK-LABEL: @no_lock
// CHECK: heddle.serial
// CHECK-NEXT: llvm.load
// CHECK-NEXT: arith.addi
// CHECK-NEXT: llvm.store
func.func @no_lock(%shared: memref<i32, #gpu.address_space<workgroup>>, %x: i32) {
  %old = memref.atomic_rmw addi %x, %shared[] : (i32, memref<i32, #gpu.address_space<workgroup>>) -> i32
  return
}
