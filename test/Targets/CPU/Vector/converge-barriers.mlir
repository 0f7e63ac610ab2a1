// RUN: heddle-opt %s %begin-passes heddle-converge-barriers %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @early_return
  // CHECK: scf.if %[[INSIDE:.*]] {
  // CHECK-NEXT: "before"
  // CHECK-NEXT: }
  // CHECK-NEXT: gpu.barrier
  // CHECK-NEXT: scf.if %[[INSIDE]] {
  // CHECK-NEXT: "after"
  gpu.func @early_return(%out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %inside = arith.cmpi ult, %tx, %n : index
    scf.if %inside {
      heddle.call "before"() : () -> ()
      gpu.barrier
      heddle.call "after"() : () -> ()
    }
    gpu.return
  }

  // CHECK-LABEL: @uniform
  // CHECK: "before"
  // CHECK-NEXT: gpu.barrier
  gpu.func @uniform(%taken: i1) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    scf.if %taken {
      heddle.call "before"() : () -> ()
      gpu.barrier
    }
    gpu.return
  }
}
