// RUN: heddle-opt %s --heddle-lower-to-fibers | FileCheck %s

gpu.module @device {
  // Sites are numbered in order, and the loop ends in one of its own.
  // CHECK-LABEL: gpu.func @k
  // CHECK: heddle.call "heddleSync"(%c0_i32, %c2_i32)
  // CHECK: scf.for
  // CHECK: heddle.call "heddleReduce"(%c1_i32,
  // CHECK: heddle.call "heddleSync"(%c2_i32_{{[0-9]+}}, %c1_i32_{{[0-9]+}})
  // CHECK-NEXT: }
  // CHECK: func.func private @combine
  // CHECK: arith.addf
  gpu.func @k(%n: index, %x: f32) kernel {
    gpu.barrier
    scf.for %i = %n to %n step %n {
      %sum = gpu.all_reduce add %x {} : (f32) -> f32
    }
    gpu.return
  }
}
