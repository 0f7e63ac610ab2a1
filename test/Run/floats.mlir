// RUN: %check-threads

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %f2048 = arith.constant 2048.0 : f32
  %f70000 = arith.constant 70000.0 : f32
  %ti = arith.index_cast %t : index to i32
  %tf = arith.sitofp %ti : i32 to f32

  // A fused multiply-add would keep the 2^-24 of (1 + 2^-12)^2.
  // CHECK-DAG: contraction 1: 0{{$}}
  %small = arith.constant 0.000244140625 : f32
  %step = arith.mulf %tf, %small : f32
  %x = arith.addf %f1, %step : f32
  %negated = arith.constant -1.00048828125 : f32
  %square = arith.mulf %x, %x : f32
  %apart = arith.addf %square, %negated : f32
  gpu.printf "contraction %d: %g\n", %ti, %apart : i32, f32

  // From 2048 up, f16 holds only even numbers; from 256 up, so does bf16.
  // CHECK-DAG: narrow 1: 2048 256
  // CHECK-DAG: narrow 3: 2052 260
  %h2048 = arith.constant 2048.0 : f16
  %b256 = arith.constant 256.0 : bf16
  %th = arith.truncf %tf : f32 to f16
  %tb = arith.truncf %tf : f32 to bf16
  %half = arith.addf %h2048, %th : f16
  %brain = arith.addf %b256, %tb : bf16
  gpu.printf "narrow %d: %g %g\n", %ti, %half, %brain : i32, f16, bf16

  // CHECK-DAG: round 2048: 2048 2048 2048 2048 2048
  // CHECK-DAG: round 2049: 2048 2048 2050 2048 2050
  // CHECK-DAG: round 2051: 2052 2050 2052 2050 2052
  // CHECK-DAG: round -2049: -2048 -2050 -2048 -2048 -2050
  // CHECK-DAG: round 70000: inf 65504 inf 65504 inf
  %above = arith.addf %f2048, %tf : f32
  %below = arith.negf %above : f32
  %huge = arith.mulf %f70000, %tf : f32
  func.call @round(%above) : (f32) -> ()
  func.call @round(%below) : (f32) -> ()
  func.call @round(%huge) : (f32) -> ()

  // CHECK-DAG: nan 0: 2 {{-?}}nan 0 1
  // CHECK-DAG: nan 1: 2 2 1 0
  %nan = arith.divf %tf, %tf : f32
  %number = arith.maxnumf %nan, %f2 : f32
  %spread = arith.maximumf %nan, %f2 : f32
  %ordered = arith.cmpf oeq, %nan, %nan : f32
  %unordered = arith.cmpf uno, %nan, %f2 : f32
  gpu.printf "nan %d: %g %g %d %d\n", %ti, %number, %spread, %ordered, %unordered
      : i32, f32, f32, i1, i1
  return
}

func.func private @round(%x: f32) {
  %even = arith.truncf %x to_nearest_even : f32 to f16
  %down = arith.truncf %x downward : f32 to f16
  %up = arith.truncf %x upward : f32 to f16
  %in = arith.truncf %x toward_zero : f32 to f16
  %away = arith.truncf %x to_nearest_away : f32 to f16
  gpu.printf "round %g: %g %g %g %g %g\n", %x, %even, %down, %up, %in, %away
      : f32, f16, f16, f16, f16, f16
  return
}
