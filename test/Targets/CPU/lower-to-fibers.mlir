// RUN: heddle-opt %s --heddle-lower-to-fibers | FileCheck %s

gpu.module @device {
  // Sites are numbered in order, and a loop in which a thread can skip one ends in its own.
  // CHECK-LABEL: gpu.func @k
  // CHECK: heddle.call "heddleSync"(%c0_i32, %c2_i32)
  // CHECK: scf.for
  // CHECK: heddle.call "heddleReduce"(%c1_i32{{[_0-9]*}},
  // CHECK: heddle.call "heddleSync"(%c2_i32{{[_0-9]*}}, %c1_i32{{[_0-9]*}})
  // CHECK-NEXT: }
  // CHECK: scf.for
  // CHECK: heddle.call "heddleReduce"(%c3_i32{{[_0-9]*}},
  // CHECK-NOT: heddleSync
  // CHECK: func.func private @combine
  // CHECK: arith.addf
  gpu.func @k(%n: index, %x: f32, %takes: i1) kernel {
    gpu.barrier
    scf.for %i = %n to %n step %n {
      scf.if %takes {
        %sum = gpu.all_reduce add %x {} : (f32) -> f32
      }
    }
    scf.for %i = %n to %n step %n {
      %sum = gpu.all_reduce add %x {} : (f32) -> f32
    }
    gpu.return
  }
}
