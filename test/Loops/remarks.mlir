// --profile says why a loop stays on the host, and has no remark for the others.
// RUN: heddle run --offload --profile %s 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not='stays on the host'

func.func private @inner(%a: memref<64xf32>, %b: memref<?xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32

  // A flat index is taken apart.
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %row = arith.muli %i, %n : index
      %k = arith.addi %row, %j : index
      memref.store %zero, %b[%k] : memref<?xf32>
    }
  }

  // CHECK: :[[@LINE+2]]:3: remark: this loop stays on the host: at line [[@LINE+3]], this load may
  // CHECK-SAME: come after the store of the same element at line [[@LINE+3]], at distance (2)
  affine.for %i = 2 to 64 {
    %x = affine.load %a[%i - 2] : memref<64xf32>
    affine.store %x, %a[%i] : memref<64xf32>
  }

  // CHECK: :[[@LINE+1]]:3: remark: this loop stays on the host: {{.*}} 'gpu.printf' is for the host
  affine.for %i = 0 to 4 {
    gpu.printf "%ld\n", %i : index
  }

  // CHECK: :[[@LINE+1]]:10: remark: this loop stays on the host: {{.*}} fastmath<reassoc>
  %sum = affine.for %i = 0 to 64 iter_args(%acc = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<64xf32>
    %next = arith.addf %acc, %x : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

func.func @main() -> f32 {
  %c8 = arith.constant 8 : index
  %one = arith.constant 1.0 : f32
  %a = memref.alloc() : memref<64xf32>
  linalg.fill ins(%one : f32) outs(%a : memref<64xf32>)
  %b = memref.cast %a : memref<64xf32> to memref<?xf32>
  %sum = call @inner(%a, %b, %c8) : (memref<64xf32>, memref<?xf32>, index) -> f32
  return %sum : f32
}
