// RUN: heddle-opt %s %begin-passes heddle-unroll-patterns %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @butterfly
  // CHECK-NOT: scf.for
  // CHECK: arith.xori %thread_id_x, %c1
  // CHECK: arith.xori %thread_id_x, %c2
  // CHECK: arith.xori %thread_id_x, %c4
  gpu.func @butterfly(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %tx = gpu.thread_id x upper_bound 64
    scf.for %level = %c0 to %c3 step %c1 {
      %bit = arith.shli %c1, %level : index
      %partner = arith.xori %tx, %bit : index
      %x = memref.load %in[%partner] : memref<?xf32>
      memref.store %x, %out[%tx] : memref<?xf32>
    }
    gpu.return
  }

  // A sum leaves the pattern as it is.
  // CHECK-LABEL: @sliding
  // CHECK: scf.for
  gpu.func @sliding(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %tx = gpu.thread_id x upper_bound 64
    scf.for %offset = %c0 to %c3 step %c1 {
      %i = arith.addi %tx, %offset : index
      %x = memref.load %in[%i] : memref<?xf32>
      memref.store %x, %out[%tx] : memref<?xf32>
    }
    gpu.return
  }
}
