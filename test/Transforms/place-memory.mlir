// RUN: heddle-opt %s --heddle-place-memory --split-input-file --verify-diagnostics | FileCheck %s

gpu.module @device {
  // CHECK: gpu.func @k(%arg0: i1) kernel
  // CHECK-NEXT: memref.alloca() : memref<2xf32>
  // CHECK-NEXT: heddle.workgroup_memory 0 : memref<33xf32, 3>
  // CHECK-NEXT: scf.if
  // CHECK-NEXT: heddle.workgroup_memory 256 : memref<4xf32, 3>
  // CHECK-NEXT: }
  gpu.func @k(%taken: i1) workgroup(%tile : memref<33xf32, 3>) kernel {
    scf.if %taken {
      %private = memref.alloca() : memref<2xf32>
      %shared = memref.alloc() : memref<4xf32, 3>
      memref.dealloc %shared : memref<4xf32, 3>
    }
    gpu.return
  }
}

// -----

gpu.module @device {
  gpu.func @k() kernel {
    // expected-error@+1 {{a thread needs 4000000 bytes of private memory}}
    %private = memref.alloca() : memref<1000000xf32>
    gpu.return
  }
}
