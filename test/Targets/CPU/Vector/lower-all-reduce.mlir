// RUN: heddle-opt %s %begin-passes heddle-lower-all-reduce %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @sum
  // CHECK: %[[TOTALS:.*]] = heddle.block_buffer 128
  // CHECK: heddle.lane
  // CHECK: arith.addf {{.*}} : f32
  // CHECK: heddle.once
  // CHECK: llvm.load %[[TOTALS]] {{.*}} vector<32xf32>
  // CHECK-NOT: gpu.all_reduce
  gpu.func @sum(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %x = memref.load %in[%tx] : memref<?xf32>
    %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }
}
