// math.fma rounds once, so it keeps the 2^-24 of (1 + 2^-12)^2. Vulkan does not promise that.
// RUN: %check-threads
// NOT-ON: vulkan

// CHECK: fused 1: 5.96046e-08
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %one = arith.constant 1.0 : f32
  %small = arith.constant 0.000244140625 : f32
  %negated = arith.constant -1.00048828125 : f32
  %ti = arith.index_cast %t : index to i32
  %tf = arith.sitofp %ti : i32 to f32
  %step = arith.mulf %tf, %small : f32
  %x = arith.addf %one, %step : f32
  %fused = math.fma %x, %x, %negated : f32
  gpu.printf "fused %d: %g\n", %ti, %fused : i32, f32
  return
}
