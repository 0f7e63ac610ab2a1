// RUN: %check-threads

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  // CHECK-DAG: least 0: -32
  // CHECK-DAG: least 1: -31
  %least = arith.constant -128 : i8
  %divisor = arith.constant 96 : i8
  %byte = arith.index_cast %t : index to i8
  %dividend = arith.addi %least, %byte : i8
  %rest = arith.remsi %dividend, %divisor : i8
  gpu.printf "least %d: %d\n", %t, %rest : index, i8

  // CHECK-DAG: by zero 0: {{-?}}nan
  // CHECK-DAG: by zero 1: inf
  %zero = arith.constant 0.0 : f32
  %x = arith.sitofp %byte : i8 to f32
  %quotient = arith.divf %x, %zero : f32
  gpu.printf "by zero %d: %g\n", %t, %quotient : index, f32

  // CHECK-DAG: of zero 0: {{-?}}nan
  // CHECK-DAG: of zero 1: 0
  %ratio = arith.divf %zero, %x : f32
  gpu.printf "of zero %d: %g\n", %t, %ratio : index, f32
  return
}
