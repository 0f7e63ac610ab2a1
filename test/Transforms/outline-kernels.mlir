// RUN: heddle-opt %s --heddle-outline-kernels | FileCheck %s --implicit-check-not=@unused

// CHECK: memref.global @cell {{.*}} {heddle.host_global}
memref.global @cell : memref<index>

gpu.module @device {
  gpu.func @unused() kernel {
    gpu.return
  }
}

// CHECK: gpu.launch_func @main_kernel::@main_kernel
// CHECK: gpu.module @main_kernel
// CHECK: memref.global "private" @cell {{.*}} {heddle.host_global}
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %cell = memref.get_global @cell : memref<index>
    memref.store %t, %cell[] : memref<index>
    gpu.terminator
  }
  return
}
