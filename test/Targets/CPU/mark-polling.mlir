// RUN: heddle-opt %s --heddle-mark-polling | FileCheck %s --implicit-check-not=heddleSpin

gpu.module @device {
  // CHECK-LABEL: func.func @lock
  // CHECK: } do {
  // CHECK-NEXT: heddle.call "heddleSpin"
  func.func @lock(%cell: memref<i32>) {
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    scf.while : () -> () {
      %old = memref.atomic_rmw assign %i1, %cell[] : (i32, memref<i32>) -> i32
      %again = arith.cmpi ne, %old, %i0 : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    return
  }

  // The search for what it polls passes through the arguments of an inner loop.
  // CHECK-LABEL: func.func @inner_loop
  // CHECK: heddle.call "heddleSpin"
  func.func @inner_loop(%cell: memref<i32>, %n: i32) {
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    scf.while : () -> () {
      %seen = memref.atomic_rmw addi %i0, %cell[] : (i32, memref<i32>) -> i32
      %last:2 = scf.for %i = %i0 to %n step %i1 iter_args(%a = %i0, %b = %seen) -> (i32, i32) : i32 {
        %sum = arith.addi %b, %i : i32
        scf.yield %a, %sum : i32, i32
      }
      %again = arith.cmpi eq, %last#1, %i0 : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    return
  }

  // Taking a ticket always gets somewhere.
  // CHECK-LABEL: func.func @tickets
  func.func @tickets(%cell: memref<i32>) {
    %i1 = arith.constant 1 : i32
    %i100 = arith.constant 100 : i32
    scf.while : () -> () {
      %old = memref.atomic_rmw addi %i1, %cell[] : (i32, memref<i32>) -> i32
      %again = arith.cmpi ult, %old, %i100 : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    return
  }
}
