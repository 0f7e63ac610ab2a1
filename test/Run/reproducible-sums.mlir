// A sum that depends on its order has the same bits on both engines, with any
// number of workers, at any optimisation level.
// RUN: heddle run --engine reference %s > %t
// RUN: FileCheck %s < %t
// RUN: env HEDDLE_THREADS=1 heddle run --engine vector %s | diff - %t
// RUN: env HEDDLE_THREADS=3 heddle run --engine vector -O0 %s | diff - %t

// The 333rd harmonic number is 6.38686, and the 32nd is 4.05850.
// CHECK: 6.387 0x{{.*}} 4.058 0x
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c333 = arith.constant 333 : index
  %f1 = arith.constant 1.0 : f32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c333, %sy = %c1, %sz = %c1) {
    %ti = arith.index_cast %t : index to i32
    %tf = arith.sitofp %ti : i32 to f32
    %n = arith.addf %tf, %f1 : f32
    %term = arith.divf %f1, %n : f32
    %block = gpu.all_reduce add %term uniform {} : (f32) -> f32
    %subgroup = gpu.subgroup_reduce add %term uniform : (f32) -> f32
    %reports = arith.cmpi eq, %t, %c0 : index
    scf.if %reports {
      gpu.printf "%.3f %a %.3f %a\n", %block, %block, %subgroup, %subgroup : f32, f32, f32, f32
    }
    gpu.terminator
  }
  return
}
