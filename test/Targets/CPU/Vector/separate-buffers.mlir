// RUN: heddle-opt %s --pass-pipeline='builtin.module(gpu.module(gpu.func(heddle-separate-buffers)))' \
// RUN:   | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @accumulates
  // CHECK: scf.if
  // CHECK: llvm.intr.assume {{.*}}"separate_storage"
  // CHECK: scf.for
  // CHECK: } else {
  // CHECK-NOT: assume
  // CHECK: scf.for
  gpu.func @accumulates(%in: memref<?xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    scf.for %i = %c0 to %n step %c1 {
      %x = memref.load %in[%i] : memref<?xf32>
      %sum = memref.load %out[%tx] : memref<?xf32>
      %next = arith.addf %sum, %x : f32
      memref.store %next, %out[%tx] : memref<?xf32>
    }
    gpu.return
  }

  // Nothing could stay in a register.
  // CHECK-LABEL: @copies
  // CHECK-NOT: scf.if
  gpu.func @copies(%in: memref<?xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c64 = arith.constant 64 : index
    %tx = gpu.thread_id x upper_bound 64
    scf.for %i = %tx to %n step %c64 {
      %x = memref.load %in[%i] : memref<?xf32>
      memref.store %x, %out[%i] : memref<?xf32>
    }
    gpu.return
  }
}
