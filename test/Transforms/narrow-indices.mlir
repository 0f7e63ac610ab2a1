// RUN: heddle-opt %s --heddle-narrow-indices | FileCheck %s
// RUN: heddle-opt %s --heddle-narrow-indices=force | FileCheck %s --check-prefix=FORCED

module attributes {gpu.container_module} {
  gpu.module @device {
    // CHECK-LABEL: @proved(
    // CHECK: arith.divui {{.*}} : i32
    // CHECK-NOT: @proved_narrow
    gpu.func @proved(%out: memref<1024xindex>) kernel {
      %c3 = arith.constant 3 : index
      %t = gpu.thread_id x upper_bound 1024
      %third = arith.divui %t, %c3 : index
      memref.store %t, %out[%third] : memref<1024xindex>
      gpu.return
    }

    // CHECK-LABEL: @guarded(
    // CHECK: arith.divui {{.*}} : index
    // CHECK-LABEL: @guarded_narrow(
    // CHECK: arith.divui {{.*}} : i32
    // FORCED-LABEL: @guarded(
    // FORCED: arith.divui {{.*}} : i32
    // FORCED-NOT: @guarded_narrow
    gpu.func @guarded(%out: memref<?xindex>, %n: index) kernel {
      %c3 = arith.constant 3 : index
      %third = arith.divui %n, %c3 : index
      memref.store %third, %out[%c3] : memref<?xindex>
      gpu.return
    }

    // The counter is small, but what the loop carries is not. A later loop must
    // not hide that.
    // CHECK-LABEL: @carried(
    // CHECK: scf.for {{.*}} : i32 {
    // CHECK-NEXT: arith.muli {{.*}} : index
    gpu.func @carried(%out: memref<1024xindex>) kernel {
      %c1 = arith.constant 1 : index
      %c9 = arith.constant 9 : index
      %power = scf.for %i = %c1 to %c9 step %c1 iter_args(%x = %c9) -> index {
        %square = arith.muli %x, %x : index
        scf.yield %square : index
      }
      scf.for %i = %c1 to %c9 step %c1 {
        memref.store %power, %out[%i] : memref<1024xindex>
      }
      gpu.return
    }
  }

  // CHECK-LABEL: @main
  // CHECK: scf.if
  // CHECK-NEXT: @guarded_narrow blocks
  // CHECK-NEXT: else
  // CHECK-NEXT: @guarded blocks
  // FORCED-LABEL: @main
  // FORCED: cf.assert {{.*}}a buffer of this launch spans more elements
  // FORCED: cf.assert {{.*}}an index argument of this launch is larger
  func.func @main(%fixed: memref<1024xindex>, %any: memref<?xindex>, %n: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @device::@proved blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%fixed : memref<1024xindex>)
    gpu.launch_func @device::@guarded blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%any : memref<?xindex>, %n : index)
    return
  }
}
