// RUN: heddle-opt %s %begin-passes heddle-split-at-barriers,heddle-plan-interleaving %end-passes \
// RUN:   | FileCheck %s

gpu.module @device {
  // Each addition waits for the last.
  // CHECK-LABEL: @chain
  // CHECK: } {interleave_x = 4 : i64}
  gpu.func @chain(%in: memref<?x512xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 256
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%k, %tx] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @transpose
  // CHECK: } {interleave_y = 16 : i64}
  gpu.func @transpose(%in: memref<?x512xf32>, %out: memref<?x512xf32>) kernel
      attributes {heddle.block_size = array<i32: 32, 32, 1>} {
    %tx = gpu.thread_id x upper_bound 32
    %ty = gpu.thread_id y upper_bound 32
    %x = memref.load %in[%tx, %ty] : memref<?x512xf32>
    memref.store %x, %out[%ty, %tx] : memref<?x512xf32>
    gpu.return
  }

  // The block makes the test once.
  // CHECK-LABEL: @guarded
  // CHECK: scf.if
  // CHECK-NEXT: heddle.threads
  // CHECK-NOT: scf.if
  // CHECK: } {interleave_x = 4 : i64}
  // CHECK-NEXT: } else {
  // CHECK-NEXT: heddle.threads
  // CHECK: scf.if
  gpu.func @guarded(%in: memref<?x512xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 256
    %zero = arith.constant 0.0 : f32
    %inside = arith.cmpi ult, %tx, %n : index
    scf.if %inside {
      %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %zero) -> f32 {
        %x = memref.load %in[%k, %tx] : memref<?x512xf32>
        %next = arith.addf %partial, %x : f32
        scf.yield %next : f32
      }
      memref.store %sum, %out[%tx] : memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @plain
  // CHECK-NOT: interleave
  gpu.func @plain(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 256, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 256
    %x = memref.load %in[%tx] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }
}
