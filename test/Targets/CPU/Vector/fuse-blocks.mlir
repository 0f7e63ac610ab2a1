// RUN: heddle-opt %s %begin-passes heddle-fuse-blocks %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @odd_rows
  // CHECK-SAME: heddle.block_size = array<i32: 0, 1, 1>, heddle.fused_row = 20
  gpu.func @odd_rows(%out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 20, 1, 1>} {
    %c20 = arith.constant 20 : index
    %tx = gpu.thread_id x upper_bound 20
    %bx = gpu.block_id x
    %zero = arith.constant 0.0 : f32
    %first = arith.muli %bx, %c20 : index
    %i = arith.addi %first, %tx : index
    memref.store %zero, %out[%i] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @one_thread
  // CHECK-SAME: heddle.fused_row = 1
  // CHECK: arith.addi %block_id_x, %thread_id_x
  gpu.func @one_thread(%out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 1, 1, 1>} {
    %bx = gpu.block_id x
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %out[%bx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @knows_its_thread
  // CHECK-NOT: fused_row
  gpu.func @knows_its_thread(%out: memref<?x20xf32>) kernel
      attributes {heddle.block_size = array<i32: 20, 1, 1>} {
    %c20 = arith.constant 20 : index
    %tx = gpu.thread_id x upper_bound 20
    %bx = gpu.block_id x
    %zero = arith.constant 0.0 : f32
    %first = arith.muli %bx, %c20 : index
    %i = arith.addi %first, %tx : index
    memref.store %zero, %out[%i, %tx] : memref<?x20xf32>
    gpu.return
  }

  // CHECK-LABEL: @has_barrier
  // CHECK-NOT: fused_row
  gpu.func @has_barrier(%out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 20, 1, 1>} {
    %c20 = arith.constant 20 : index
    %tx = gpu.thread_id x upper_bound 20
    %bx = gpu.block_id x
    %zero = arith.constant 0.0 : f32
    %first = arith.muli %bx, %c20 : index
    %i = arith.addi %first, %tx : index
    gpu.barrier
    memref.store %zero, %out[%i] : memref<?xf32>
    gpu.return
  }
}
