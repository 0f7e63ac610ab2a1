// RUN: heddle-opt %s %begin-passes heddle-share-loops %end-passes | FileCheck %s

gpu.module @device {
  // The barrier puts the loop over threads inside the rounds that all take.
  // CHECK-LABEL: @block_stride
  // CHECK: scf.for unsigned %[[DISTANCE:.*]] = %c0 to %{{.*}} step %c64
  // CHECK-NEXT: arith.addi %thread_id_x, %[[DISTANCE]]
  // CHECK-NOT: scf.if
  // CHECK: gpu.barrier
  // CHECK: scf.for unsigned
  // CHECK: scf.if
  // CHECK: llvm.store
  gpu.func @block_stride(%out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c64 = arith.constant 64 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    scf.for %i = %tx to %n step %c64 {
      memref.store %zero, %out[%i] : memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @fixed_length
  // CHECK: scf.for unsigned %{{.*}} = %c0 to %c5 step %c1
  gpu.func @fixed_length(%out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %end = arith.addi %tx, %c5 : index
    scf.for %i = %tx to %end step %c1 {
      memref.store %zero, %out[%i] : memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @bound_from_data
  // CHECK: scf.for %{{.*}} = %thread_id_x to
  gpu.func @bound_from_data(%out: memref<?xf32>, %ends: memref<?xindex>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c64 = arith.constant 64 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %end = memref.load %ends[%tx] : memref<?xindex>
    scf.for %i = %tx to %end step %c64 {
      memref.store %zero, %out[%i] : memref<?xf32>
    }
    gpu.return
  }
}
