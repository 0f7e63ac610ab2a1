// RUN: heddle-opt %s %begin-passes heddle-split-at-barriers,heddle-map-threads,heddle-simplify,heddle-vectorize-lanes %end-passes \
// RUN:   | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @constant_shuffle
  // CHECK: vector.shuffle {{.*}} [2, 3, 0, 1,
  gpu.func @constant_shuffle(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c2 = arith.constant 2 : index
    %tx = gpu.thread_id x upper_bound 64
    %x = memref.load %in[%tx] : memref<?xf32>
    %lane = heddle.lane
    %other = arith.xori %lane, %c2 : index
    %source = arith.index_cast %other : index to i32
    %y = heddle.exchange %x from %source : f32
    memref.store %y, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @one_counter
  // CHECK: %[[TOTAL:.*]] = vector.extract %{{.*}}[31]
  // CHECK-NEXT: llvm.atomicrmw add %arg1, %[[TOTAL]]
  // CHECK-NOT: llvm.atomicrmw
  gpu.func @one_counter(%in: memref<?xi32>, %counter: !llvm.ptr) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %x = memref.load %in[%tx] : memref<?xi32>
    %old = llvm.atomicrmw add %counter, %x monotonic : !llvm.ptr, i32
    gpu.return
  }
}
