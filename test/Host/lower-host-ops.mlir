// RUN: heddle-opt %s --heddle-lower-host-ops | FileCheck %s --implicit-check-not=gpu.async.token \
// RUN:   --implicit-check-not=gpu.host_register

module attributes {gpu.container_module} {
  // CHECK: llvm.mlir.global external @"heddle.kernel.device::k"
  gpu.module @device {
    gpu.func @k(%buffer: memref<4xf32>) kernel {
      gpu.return
    }
  }

  // CHECK-LABEL: func.func @main({{.*}}) -> i64
  // CHECK: heddle.call "heddleAlloc"
  // CHECK: heddle.call "heddleMemset"
  // CHECK: %[[KERNEL:.*]] = llvm.mlir.addressof @"heddle.kernel.device::k"
  // CHECK: %[[TOKEN:.*]] = heddle.call "heddleLaunch"({{.*}}%[[KERNEL]],
  // CHECK: return %[[TOKEN]] : i64
  func.func @main(%host: memref<*xf32>) -> !gpu.async.token {
    %c1 = arith.constant 1 : index
    %f0 = arith.constant 0.0 : f32
    gpu.host_register %host : memref<*xf32>
    %buffer = gpu.alloc () : memref<4xf32>
    gpu.memset %buffer, %f0 : memref<4xf32>, f32
    %token = gpu.launch_func async @device::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%buffer : memref<4xf32>)
    return %token : !gpu.async.token
  }
}
