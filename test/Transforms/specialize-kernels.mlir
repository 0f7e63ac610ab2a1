// RUN: heddle-opt %s --heddle-specialize-kernels | FileCheck %s
// RUN: heddle-opt %s --heddle-specialize-kernels=max-versions=1 | FileCheck %s --check-prefix=ONE

module attributes {gpu.container_module} {
  gpu.module @device {
    // CHECK: gpu.func @k({{.*}}heddle.block_size = array<i32: 32, 1, 1>, heddle.name = "k"
    // CHECK-DAG: %[[SEVEN:.*]] = arith.constant 7 : i32
    // CHECK-DAG: %[[SIZE:.*]] = arith.constant 32 : index
    // CHECK: gpu.printf "%d %d", %[[SEVEN]], %[[SIZE]]
    // CHECK: gpu.func @[[OTHER:.*]]({{.*}}heddle.block_size = array<i32: 64, 1, 1>, heddle.name = "k"
    // ONE: heddle.block_size = array<i32: 0, 1, 1>
    // ONE: gpu.block_dim x upper_bound 1024
    // ONE-NOT: gpu.func
    gpu.func @k(%x: i32) kernel {
      %size = gpu.block_dim x
      gpu.printf "%d %d", %x, %size : i32, index
      gpu.return
    }
  }

  // CHECK: gpu.launch_func @device::@k blocks
  // CHECK: gpu.launch_func @device::@[[OTHER]] blocks
  func.func @main() {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %i7 = arith.constant 7 : i32
    gpu.launch_func @device::@k blocks in (%c1, %c1, %c1) threads in (%c32, %c1, %c1) args(%i7 : i32)
    gpu.launch_func @device::@k blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%i7 : i32)
    return
  }
}
