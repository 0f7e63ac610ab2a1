// RUN: heddle-opt %s %begin-passes heddle-plan-row-walks %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @long_rows
  // CHECK: scf.for {{.*}} step %c8
  // CHECK-COUNT-8: llvm.load
  gpu.func @long_rows(%in: memref<?x512xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c512 = arith.constant 512 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %k = %c0 to %c512 step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%tx, %k] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @ragged_rows
  // CHECK: heddle.serial
  // CHECK-NEXT: scf.for
  gpu.func @ragged_rows(%in: memref<?xf32>, %starts: memref<?xindex>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %after = arith.addi %tx, %c1 : index
    %begin = memref.load %starts[%tx] : memref<?xindex>
    %end = memref.load %starts[%after] : memref<?xindex>
    %sum = scf.for %k = %begin to %end step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%k] : memref<?xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @columns
  // CHECK-NOT: heddle.serial
  // CHECK: scf.for {{.*}} step %c1
  gpu.func @columns(%in: memref<?x512xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c512 = arith.constant 512 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %k = %c0 to %c512 step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%k, %tx] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }
}
