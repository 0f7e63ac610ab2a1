// RUN: heddle-opt %s --pass-pipeline='builtin.module(gpu.module(gpu.func(heddle-flatten-memrefs,canonicalize)))' \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=memref.load

gpu.module @device {
  // CHECK-DAG: %[[TILE:.*]] = heddle.block_buffer 64
  // CHECK-DAG: %[[BASE:.*]] = heddle.base_pointer %arg0
  // CHECK: %[[CHOSEN:.*]] = arith.select %arg1, %[[BASE]], %[[TILE]] : !llvm.ptr
  // CHECK: %[[ADDRESS:.*]] = llvm.getelementptr %[[CHOSEN]]
  // CHECK: llvm.load %[[ADDRESS]] : !llvm.ptr -> f32
  gpu.func @k(%global: memref<16xf32>, %first: i1, %i: index) kernel {
    %tile = heddle.workgroup_memory 0 : memref<16xf32>
    %either = arith.select %first, %global, %tile : memref<16xf32>
    %any = memref.cast %either : memref<16xf32> to memref<*xf32>
    %ranked = memref.cast %any : memref<*xf32> to memref<?xf32>
    %x = memref.load %ranked[%i] : memref<?xf32>
    heddle.call "use"(%x) : (f32) -> ()
    gpu.return
  }
}

// -----

gpu.module @device {
  gpu.func @k(%any: memref<*xf32>) kernel {
    // expected-error@+1 {{it does not take unranked memrefs}}
    %rank = memref.rank %any : memref<*xf32>
    gpu.return
  }
}
