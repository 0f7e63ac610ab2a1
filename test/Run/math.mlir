// RUN: %check-threads

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %i3 = arith.constant 3 : i32
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %f3 = arith.constant 3.0 : f32
  %ti = arith.index_cast %t : index to i32
  %tf = arith.sitofp %ti : i32 to f32

  // CHECK-DAG: real 2: 7.3891 0.6931 0.9093 -0.4161 0.9640 0.9953 0.7071 0.5880
  %exp = math.exp %tf : f32
  %log = math.log %tf : f32
  %sin, %cos = math.sincos %tf : f32
  %tanh = math.tanh %tf : f32
  %erf = math.erf %tf : f32
  %rsqrt = math.rsqrt %tf : f32
  %angle = math.atan2 %tf, %f3 : f32
  gpu.printf "real %d: %.4f %.4f %.4f %.4f %.4f %.4f %.4f %.4f\n",
      %ti, %exp, %log, %sin, %cos, %tanh, %erf, %rsqrt, %angle
      : i32, f32, f32, f32, f32, f32, f32, f32, f32

  // CHECK-DAG: types 2: 0.693147180560 4 8
  %double = arith.extf %tf : f32 to f64
  %half = arith.truncf %tf : f32 to f16
  %brain = arith.truncf %tf : f32 to bf16
  %three = arith.constant 3.0 : bf16
  %ln = math.log %double : f64
  %exp2 = math.exp2 %half : f16
  %cube = math.powf %brain, %three : bf16
  gpu.printf "types %d: %.12f %g %g\n", %ti, %ln, %exp2, %cube : i32, f64, f16, bf16

  // CHECK-DAG: round 0.5: 1 0 1
  // CHECK-DAG: round 1.5: 2 2 1.5
  %halved = arith.divf %tf, %f2 : f32
  %round = math.round %halved : f32
  %even = math.roundeven %halved : f32
  %clamped = math.clampf %halved to [%f1, %f3] : f32
  gpu.printf "round %g: %g %g %g\n", %halved, %round, %even, %clamped : f32, f32, f32, f32

  // CHECK-DAG: class -inf: 1 0 0
  // CHECK-DAG: class 0: 0 1 0
  %isInf = math.isinf %log : f32
  %isFinite = math.isfinite %log : f32
  %isNormal = math.isnormal %log : f32
  gpu.printf "class %g: %d %d %d\n", %log, %isInf, %isFinite, %isNormal : f32, i1, i1, i1

  // CHECK-DAG: ( ( 0, 1 ), ( 1, 0 ) )
  %tile = vector.from_elements %log, %tf, %exp, %rsqrt : vector<2x2xf32>
  %finite = math.isfinite %tile : vector<2x2xf32>
  vector.print %finite : vector<2x2xi1>

  // CHECK-DAG: integer 0: 1 1 32 32 0
  // CHECK-DAG: integer 3: 27 8 30 0 2
  %power = math.ipowi %i3, %ti : i32
  %scaled = math.fpowi %f2, %ti : f32, i32
  %leading = math.ctlz %ti : i32
  %trailing = math.cttz %ti : i32
  %ones = math.ctpop %ti : i32
  gpu.printf "integer %d: %d %g %d %d %d\n", %ti, %power, %scaled, %leading, %trailing, %ones
      : i32, i32, f32, i32, i32, i32

  // CHECK-DAG: index 3: 27
  %own = math.ipowi %t, %t : index
  gpu.printf "index %d: %ld\n", %ti, %own : i32, index
  return
}
