// RUN: heddle-opt %s --heddle-emit-entries | FileCheck %s --implicit-check-not=gpu.

// CHECK: llvm.mlir.global internal @"heddle.kernel.device::thread"
// CHECK: constant @"device::thread"
// CHECK: llvm.mlir.global internal @"heddle.kernel.device::blocks"
llvm.mlir.global external @"heddle.kernel.device::thread"() : i8
llvm.mlir.global external @"heddle.kernel.device::blocks"() : i8

gpu.module @device {
  // CHECK-LABEL: func.func private @"device::thread"(%arg0: !llvm.ptr, %arg1: !llvm.ptr)
  // CHECK: llvm.getelementptr %arg1
  // CHECK-NOT: scf.for
  // CHECK: heddle.call "use"
  gpu.func @thread() kernel {
    %t = gpu.thread_id x
    heddle.call "use"(%t) : (index) -> ()
    gpu.return
  }

  // One call of a vector kernel runs several blocks.
  // CHECK-LABEL: func.func private @"device::blocks"
  // CHECK: scf.for %[[BLOCK:.*]] = %
  // CHECK: heddle.call "use"(%[[BLOCK]])
  gpu.func @blocks() kernel attributes {heddle.vector} {
    %b = gpu.block_id x
    heddle.call "use"(%b) : (index) -> ()
    gpu.return
  }
}
