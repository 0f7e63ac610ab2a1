// RUN: %check-offload
// RUN: heddle check --offload %s | FileCheck %s
// RUN: heddle-opt %s --heddle-offload | grep -c gpu.all_reduce | grep -x 6

!rows = memref<300x1000xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c300 = arith.constant 300 : index
  %c1000 = arith.constant 1000 : index
  %i0 = arith.constant 0 : i32
  %i5 = arith.constant 5 : i32
  %a = memref.alloc() : !rows
  scf.forall (%i, %j) in (300, 1000) {
    %x = affine.apply affine_map<(i, j) -> (i + j)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    memref.store %n, %a[%i, %j] : !rows
  }

  // Along rows, each block takes one; down columns, each thread does.
  // CHECK: 506500 46950
  %across = memref.alloc() : memref<300xi32>
  %down = memref.alloc() : memref<1000xi32>
  linalg.fill ins(%i0 : i32) outs(%across : memref<300xi32>)
  linalg.fill ins(%i0 : i32) outs(%down : memref<1000xi32>)
  linalg.reduce {arith.addi} ins(%a : !rows) outs(%across : memref<300xi32>) dimensions = [1]
  linalg.reduce {arith.addi} ins(%a : !rows) outs(%down : memref<1000xi32>) dimensions = [0]
  %row = memref.load %across[%c7] : memref<300xi32>
  %column = memref.load %down[%c7] : memref<1000xi32>
  gpu.printf "%d %d\n", %row, %column : i32, i32

  // To one element, which counts as the start.
  // CHECK-NEXT: 194700005
  %cell = memref.alloca() : memref<i32>
  memref.store %i5, %cell[] : memref<i32>
  linalg.reduce {arith.addi} ins(%a : !rows) outs(%cell : memref<i32>) dimensions = [0, 1]
  %all = memref.load %cell[] : memref<i32>
  gpu.printf "%d\n", %all : i32

  // CHECK-NEXT: 1298
  %most = scf.parallel (%i, %j) = (%c0, %c0) to (%c300, %c1000) step (%c1, %c1) init (%i0) -> i32 {
    %x = memref.load %a[%i, %j] : !rows
    scf.reduce(%x : i32) {
    ^bb0(%lhs: i32, %rhs: i32):
      %larger = arith.maxsi %lhs, %rhs : i32
      scf.reduce.return %larger : i32
    }
  }
  gpu.printf "%d\n", %most : i32

  // A count under a condition, and a float sum that may be reordered.
  // CHECK-NEXT: 994 499500
  %zero = arith.constant 0.0 : f32
  %count, %sum = scf.for %j = %c0 to %c1000 step %c1 iter_args(%n = %c0, %s = %zero) -> (index, f32) {
    %x = memref.load %a[%c0, %j] : !rows
    %counts = arith.cmpi sgt, %x, %i5 : i32
    %next = scf.if %counts -> index {
      %more = arith.addi %n, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %n : index
    }
    %real = arith.sitofp %x : i32 to f32
    %total = arith.addf %s, %real fastmath<reassoc> : f32
    scf.yield %next, %total : index, f32
  }
  gpu.printf "%ld %g\n", %count, %sum : index, f32

  // The second loop reads what other threads wrote in the first, which needs a barrier.
  // CHECK-NEXT: 1999
  %b = memref.alloc() : !rows
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 1000 {
      %x = affine.load %a[%i, %j] : !rows
      %twice = arith.addi %x, %x : i32
      affine.store %twice, %b[%i, %j] : !rows
    }
    %largest = affine.for %j = 0 to 1000 iter_args(%so_far = %i0) -> i32 {
      %x = affine.load %b[%i, 999 - %j] : !rows
      %larger = arith.maxsi %so_far, %x : i32
      affine.yield %larger : i32
    }
    %odd = arith.subi %largest, %i5 : i32
    affine.store %odd, %across[%i] : memref<300xi32>
  }
  %c3 = arith.constant 3 : index
  %third = memref.load %across[%c3] : memref<300xi32>
  gpu.printf "%d\n", %third : i32
  return
}
