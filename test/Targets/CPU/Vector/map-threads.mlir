// RUN: heddle-opt %s %begin-passes heddle-split-at-barriers,heddle-map-threads %end-passes \
// RUN:   | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @whole
  // CHECK: scf.for %{{.*}} = %c0 to %c256 step %c32
  // CHECK-NEXT: heddle.lanes 32
  // CHECK-NOT: scf.if
  gpu.func @whole(%out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 256, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 256
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @odd
  // CHECK: scf.for %{{.*}} = %c0 to %c96 step %c32
  // CHECK-NEXT: heddle.lanes 32
  // CHECK: heddle.lanes 4
  gpu.func @odd(%out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 100, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 100
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @any_size
  // CHECK: heddle.lanes 32
  // CHECK: arith.cmpi ult, %{{.*}}, %block_dim_x
  gpu.func @any_size(%out: memref<?xf32>) kernel {
    %tx = gpu.thread_id x
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // The guard shortens the loop.
  // CHECK-LABEL: @guarded
  // CHECK: %[[BUSY:.*]] = arith.minui %arg1, %c256
  // CHECK: %[[END:.*]] = arith.minsi %[[BUSY]], %c256
  // CHECK: scf.for %{{.*}} = %c0 to %[[END]] step %c32
  gpu.func @guarded(%out: memref<?xf32>, %k: index) kernel
      attributes {heddle.block_size = array<i32: 256, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 256
    %zero = arith.constant 0.0 : f32
    %inside = arith.cmpi ult, %tx, %k : index
    scf.if %inside {
      memref.store %zero, %out[%tx] : memref<?xf32>
    }
    gpu.return
  }
}
