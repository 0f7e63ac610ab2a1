// RUN: heddle-opt %s %begin-passes heddle-split-at-barriers %end-passes | FileCheck %s

gpu.module @device {
  // %x is kept, and %i is computed again.
  // CHECK-LABEL: @crossing
  // CHECK: %[[KEPT:.*]] = heddle.block_buffer 256
  // CHECK-NOT: heddle.block_buffer
  // CHECK: heddle.threads
  // CHECK: arith.muli
  // CHECK: llvm.getelementptr %[[KEPT]]
  // CHECK-NOT: gpu.barrier
  // CHECK: heddle.threads
  // CHECK-DAG: llvm.getelementptr %[[KEPT]]
  // CHECK-DAG: arith.muli
  gpu.func @crossing(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c3 = arith.constant 3 : index
    %tx = gpu.thread_id x upper_bound 64
    %i = arith.muli %tx, %c3 : index
    %x = memref.load %in[%i] : memref<?xf32>
    gpu.barrier
    memref.store %x, %out[%i] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @in_a_loop
  // CHECK: scf.for
  // CHECK: heddle.threads
  // CHECK: llvm.store
  gpu.func @in_a_loop(%out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    scf.for %round = %c0 to %n step %c1 {
      memref.store %zero, %out[%tx] : memref<?xf32>
      gpu.barrier
    }
    gpu.return
  }
}
