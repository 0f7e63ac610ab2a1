// RUN: heddle-opt %s --heddle-select-engine | FileCheck %s
// RUN: not heddle-opt %s --heddle-select-engine=required 2>&1 | FileCheck %s --check-prefix=REQUIRED

gpu.module @device {
  // CHECK: gpu.func @plain({{.*}}heddle.vector
  gpu.func @plain(%out: memref<?xindex>) kernel {
    %t = gpu.thread_id x
    memref.store %t, %out[%t] : memref<?xindex>
    gpu.return
  }

  func.func @recurse() {
    call @recurse() : () -> ()
    return
  }

  // CHECK: gpu.func @recursive() kernel {
  // CHECK-NEXT: func.call @recurse
  // REQUIRED: error: the vector engine cannot run kernel 'recursive': this call is recursive
  gpu.func @recursive() kernel {
    func.call @recurse() : () -> ()
    gpu.return
  }
}
