// Structured loops.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

func @loops(%n: index, %c: i1, %f: f32, %m: memref<8xf32>) {
  // CHECK: = scf.for %i
  %sum = loop.for %i = %n to %n step %n iter_args(%s = %f) -> f32 {
    // CHECK: scf.if %c
    loop.if %c {
    }
    // CHECK: scf.yield %s
    loop.yield %s : f32
  }
  // CHECK: scf.parallel (%i)
  // CHECK-NEXT: scf.reduce{{$}}
  loop.parallel (%i) = (%n) to (%n) step (%n) {
    loop.yield
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // CHECK: "scf.reduce"()
    "scf.yield"() : () -> ()
  }
  // CHECK: scf.forall (%i) in (%n)
  scf.foreach_thread (%i) in (%n) {
    // CHECK: scf.forall.in_parallel {}
    scf.foreach_thread.perform_concurrently {}
  }
  affine.for %i = 0 to 8 {
    // CHECK: "affine.yield"()
    "affine.terminator"() : () -> ()
  }
  // CHECK: reduce ("minimumf", "maximumf")
  %low, %high = affine.parallel (%i) = (0) to (8) reduce ("minf", "maxf") -> (f32, f32) {
    affine.yield %f, %f : f32, f32
  }
  return
}

// Each reduction was an op of its own, anywhere in the body.
func @reductions(%n: index, %f: f32, %k: i32) {
  // CHECK: = scf.parallel
  // CHECK-NEXT: %square = arith.muli
  // CHECK-NEXT: scf.reduce(%f, %square : f32, i32) {
  // CHECK-NEXT: ^bb0(%a: f32, %b: f32):
  // CHECK-NEXT: scf.reduce.return %a : f32
  // CHECK-NEXT: }, {
  // CHECK-NEXT: ^bb0(%a: i32, %b: i32):
  // CHECK-NEXT: scf.reduce.return %b : i32
  // CHECK-NEXT: }
  // CHECK-NEXT: }
  %r:2 = loop.parallel (%i) = (%n) to (%n) step (%n) init (%f, %k) -> (f32, i32) {
    loop.reduce(%f) : f32 {
    ^bb0(%a: f32, %b: f32):
      loop.reduce.return %a : f32
    }
    %square = muli %k, %k : i32
    scf.reduce(%square) : i32 {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %b : i32
    }
    scf.yield
  }
  return
}
