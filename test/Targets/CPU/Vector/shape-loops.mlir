// RUN: heddle-opt %s %begin-passes heddle-shape-loops %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @counting_while
  // CHECK-NOT: scf.while
  // CHECK: scf.for %{{.*}} to %arg1 step %c64
  gpu.func @counting_while(%out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c64 = arith.constant 64 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %end = scf.while (%i = %tx) : (index) -> index {
      %more = arith.cmpi slt, %i, %n : index
      scf.condition(%more) %i : index
    } do {
    ^body(%i: index):
      memref.store %zero, %out[%i] : memref<?xf32>
      %next = arith.addi %i, %c64 : index
      scf.yield %next : index
    }
    gpu.return
  }

  // CHECK-LABEL: @stepped_index
  // CHECK: iter_args(%[[DISTANCE:.*]] = %c0)
  // CHECK-NEXT: arith.addi %thread_id_x, %[[DISTANCE]]
  gpu.func @stepped_index(%out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %end = scf.for %round = %c0 to %n step %c1 iter_args(%i = %tx) -> index {
      memref.store %zero, %out[%i] : memref<?xf32>
      %next = arith.addi %i, %c64 : index
      scf.yield %next : index
    }
    gpu.return
  }
}
