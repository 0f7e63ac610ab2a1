// RUN: heddle-opt %s --pass-pipeline='builtin.module(gpu.module(gpu.func(heddle-scalarize-vectors)))' \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not='vector<'

gpu.module @device {
  // CHECK: %[[FIRST:.*]] = llvm.load {{.*}} -> f32
  // CHECK: %[[SECOND:.*]] = llvm.load {{.*}} -> f32
  // CHECK: %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[X:.*]] = %[[FIRST]], %[[Y:.*]] = %[[SECOND]])
  // CHECK-NEXT: %[[NEW_X:.*]] = arith.subf %[[Y]], %[[FIRST]]
  // CHECK-NEXT: %[[NEW_Y:.*]] = arith.subf %[[X]], %[[SECOND]]
  // CHECK-NEXT: scf.yield %[[NEW_X]], %[[NEW_Y]]
  // CHECK: llvm.store %[[LAST]]#0
  // CHECK: llvm.store %[[LAST]]#1
  gpu.func @k(%m: memref<?xf32>, %i: index, %n: index) kernel {
    %start = vector.load %m[%i] : memref<?xf32>, vector<2xf32>
    %last = scf.for %j = %i to %n step %i iter_args(%v = %start) -> vector<2xf32> {
      %swapped = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
      %next = arith.subf %swapped, %start : vector<2xf32>
      scf.yield %next : vector<2xf32>
    }
    vector.store %last, %m[%i] : memref<?xf32>, vector<2xf32>
    gpu.return
  }
}

// -----

gpu.module @device {
  gpu.func @k(%x: f32) kernel {
    // expected-error@+1 {{a thread holds a vector of more than 1024 elements}}
    %v = vector.broadcast %x : f32 to vector<64x64xf32>
    gpu.return
  }
}
