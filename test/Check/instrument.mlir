// RUN: heddle-opt %s --heddle-instrument | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @device {
    // The kernel never writes through %in, nor to the tile after the barrier. So those loads
    // first try their permits.
    // CHECK-LABEL: gpu.func @k
    // CHECK: "heddleCheckDeclare"
    // CHECK: llvm.mlir.addressof @heddle.permits
    // CHECK: %[[IN:.*]] = scf.if {{.*}} -> (!llvm.ptr)
    // CHECK: llvm.load %[[IN]]
    // CHECK-NOT: @heddle.permits
    // CHECK: "heddleCheckArrive"
    // CHECK-NEXT: gpu.barrier
    // CHECK: llvm.mlir.addressof @heddle.permits
    // CHECK: "heddleCheckAccess"
    // CHECK-NOT: @heddle.permits
    // CHECK: gpu.return
    gpu.func @k(%in: memref<?xf32>, %out: memref<?xf32>)
        workgroup(%tile : memref<64xf32, #gpu.address_space<workgroup>>) kernel {
      %tx = gpu.thread_id x
      %x = memref.load %in[%tx] : memref<?xf32>
      memref.store %x, %tile[%tx] : memref<64xf32, #gpu.address_space<workgroup>>
      gpu.barrier
      %y = memref.load %tile[%tx] : memref<64xf32, #gpu.address_space<workgroup>>
      %z = memref.load %out[%tx] : memref<?xf32>
      memref.store %y, %out[%tx] : memref<?xf32>
      gpu.return
    }
  }

  // CHECK-LABEL: func.func @main
  // CHECK: "heddleCheckBegin"
  // CHECK-COUNT-2: "heddleCheckDeclare"
  // CHECK: %[[OUT:.*]] = heddle.base_pointer %arg1
  // CHECK-NEXT: "heddleCheckTarget"(%[[OUT]])
  // CHECK-NEXT: gpu.launch_func {{.*}} {heddle.site =
  func.func @main(%in: memref<?xf32>, %out: memref<?xf32>, %n: index) {
    gpu.launch_func @device::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%in : memref<?xf32>, %out : memref<?xf32>)
    return
  }
}
