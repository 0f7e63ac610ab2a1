// RUN: heddle-opt %s --pass-pipeline='builtin.module(gpu.module(gpu.func(heddle-pin-math,heddle-simplify)))' \
// RUN:   | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @constant_later
  // CHECK: heddle.opaque
  // CHECK-NEXT: math.exp
  gpu.func @constant_later() kernel {
    %one = arith.constant 1.0 : f32
    %e = math.exp %one : f32
    heddle.call "use"(%e) : (f32) -> ()
    gpu.return
  }
}
