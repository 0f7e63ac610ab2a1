// No update is lost, between lanes or between workers.
// RUN: export HEDDLE_THREADS=3 && %check-targets

memref.global "private" @bytes : memref<2xi8> = dense<0>
memref.global "private" @halves : memref<2xf16> = dense<0.0>
memref.global "private" @sum : memref<f64> = dense<0.0>
memref.global "private" @tickets : memref<i64> = dense<0>

// 50 blocks of 70 threads: 1750 in each bin, which is 214 in 8 bits. The
// tickets 0 to 3499 add up to 6123250.
// CHECK: ( -42, -42 )
// CHECK-NEXT: ( 1750, 1750 )
// CHECK-NEXT: 6123250.0
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c50 = arith.constant 50 : index
  %c70 = arith.constant 70 : index
  %bytes = memref.get_global @bytes : memref<2xi8>
  %halves = memref.get_global @halves : memref<2xf16>
  %sum = memref.get_global @sum : memref<f64>
  %tickets = memref.get_global @tickets : memref<i64>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c50, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c70, %sy = %c1, %sz = %c1) {
    %byte = arith.constant 1 : i8
    %half = arith.constant 1.0 : f16
    %long = arith.constant 1 : i64
    %bin = arith.remui %t, %c2 : index
    %0 = memref.atomic_rmw addi %byte, %bytes[%bin] : (i8, memref<2xi8>) -> i8
    %1 = memref.atomic_rmw addf %half, %halves[%bin] : (f16, memref<2xf16>) -> f16
    %ticket = memref.atomic_rmw addi %long, %tickets[] : (i64, memref<i64>) -> i64
    %term = arith.sitofp %ticket : i64 to f64
    %2 = memref.generic_atomic_rmw %sum[] : memref<f64> {
    ^bb0(%old: f64):
      %new = arith.addf %old, %term : f64
      memref.atomic_yield %new : f64
    }
    gpu.terminator
  }
  %counts = vector.load %bytes[%c0] : memref<2xi8>, vector<2xi8>
  vector.print %counts : vector<2xi8>
  %weights = vector.load %halves[%c0] : memref<2xf16>, vector<2xf16>
  vector.print %weights : vector<2xf16>
  %total = memref.load %sum[] : memref<f64>
  gpu.printf "%.1f\n", %total : f64
  return
}
