// RUN: heddle-opt %s %begin-passes heddle-hoist-loads %end-passes | FileCheck %s

gpu.module @device {
  // The load is valid only if the loop has a round.
  // CHECK-LABEL: @repeated
  // CHECK: %[[RUNS:.*]] = arith.cmpi sgt, %arg1, %c0
  // CHECK: scf.if %[[RUNS]]
  // CHECK: llvm.load
  // CHECK: scf.for
  gpu.func @repeated(%in: memref<?x512xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%tx, %c0] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    heddle.call "use"(%sum) : (f32) -> ()
    gpu.return
  }

  // CHECK-LABEL: @overwritten
  // CHECK: scf.for
  // CHECK: llvm.load
  gpu.func @overwritten(%in: memref<?x512xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%tx, %c0] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      memref.store %next, %in[%tx, %k] : memref<?x512xf32>
      scf.yield %next : f32
    }
    heddle.call "use"(%sum) : (f32) -> ()
    gpu.return
  }
}
