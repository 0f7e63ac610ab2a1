// RUN: %check-targets

module attributes {gpu.container_module} {
  memref.global "private" @count : memref<i32> = dense<100>

  gpu.module @device {
    // Not the host's global of the same name.
    memref.global "private" @count : memref<i32> = dense<5>

    gpu.func @main() kernel {
      %i1 = arith.constant 1 : i32
      %count = memref.get_global @count : memref<i32>
      %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
      gpu.printf "device %d\n", %old : i32
      gpu.return
    }
  }

  func.func private @bump() -> i32 {
    %i1 = arith.constant 1 : i32
    %count = memref.get_global @count : memref<i32>
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    return %old : i32
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c40 = arith.constant 40 : index
    // CHECK: device 5
    // CHECK-NEXT: device 6
    gpu.launch_func @device::@main blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @device::@main blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)

    // An inline kernel shares the host's globals.
    // CHECK-NEXT: host 220
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
      %old = func.call @bump() : () -> i32
      gpu.terminator
    }
    %total = call @bump() : () -> i32
    gpu.printf "host %d\n", %total : i32
    return
  }

  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      transform.yield
    }
  }
}
