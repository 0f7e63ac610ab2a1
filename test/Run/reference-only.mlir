// Kernels that the vector engine cannot take run with no flag.
// RUN: heddle run %s | FileCheck %s
// RUN: %check-gpu
// RUN: heddle run --as gfx942 %s | FileCheck %s
// RUN: %fails heddle run --engine vector %s | FileCheck %s --check-prefix=VECTOR

// Each level of the recursion has a barrier and a reduction.
func.func private @levels(%depth: i32) -> i32 {
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %done = arith.cmpi eq, %depth, %i0 : i32
  cf.cond_br %done, ^bottom, ^deeper
^bottom:
  return %i0 : i32
^deeper:
  %less = arith.subi %depth, %i1 : i32
  // VECTOR: :[[@LINE+1]]:{{.*}}: error: the vector engine cannot run kernel 'main_kernel': this call is recursive
  %below = call @levels(%less) : (i32) -> i32
  gpu.barrier
  %here = gpu.all_reduce add %depth uniform {} : (i32) -> i32
  %sum = arith.addi %below, %here : i32
  return %sum : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c39 = arith.constant 39 : index
  %c40 = arith.constant 40 : index
  %c5000 = arith.constant 5000 : index
  %c10000 = arith.constant 10000 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  // CHECK: recursion 240
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %sum = func.call @levels(%i3) : (i32) -> i32
    %reports = arith.cmpi eq, %t, %c39 : index
    scf.if %reports {
      gpu.printf "recursion %d\n", %sum : i32
    }
    gpu.terminator
  }

  // Threads of one block that wait for each other, the last one first.
  // CHECK-NEXT: turn 2
  // CHECK-NEXT: turn 1
  // CHECK-NEXT: turn 0
  %turn = memref.alloc() : memref<i32>
  memref.store %i2, %turn[] : memref<i32>
  %order = memref.alloc() : memref<3xi32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %ti = arith.index_cast %t : index to i32
    scf.while : () -> () {
      %now = memref.atomic_rmw ori %i0, %turn[] : (i32, memref<i32>) -> i32
      %waits = arith.cmpi ne, %now, %ti : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    %next = arith.subi %ti, %i1 : i32
    %mine = memref.atomic_rmw assign %next, %turn[] : (i32, memref<i32>) -> i32
    %place = arith.subi %c2, %t : index
    memref.store %mine, %order[%place] : memref<3xi32>
    gpu.terminator
  }
  affine.for %i = 0 to 3 {
    %who = affine.load %order[%i] : memref<3xi32>
    gpu.printf "turn %d\n", %who : i32
  }

  // Without its scope, this buffer would overflow the stack.
  // CHECK-NEXT: scopes 5000
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %count = scf.for %i = %c0 to %c5000 step %c1 iter_args(%n = %i0) -> i32 {
      %size = arith.addi %i, %c10000 : index
      %next = memref.alloca_scope -> i32 {
        %private = memref.alloca(%size) : memref<?xi32>
        linalg.fill ins(%i1 : i32) outs(%private : memref<?xi32>)
        %one = memref.load %private[%i] : memref<?xi32>
        %sum = arith.addi %n, %one : i32
        memref.alloca_scope.return %sum : i32
      }
      scf.yield %next : i32
    }
    gpu.printf "scopes %d\n", %count : i32
    gpu.terminator
  }
  return
}
