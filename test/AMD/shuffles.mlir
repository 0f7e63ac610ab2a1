// Shuffles of any width in a wave of 64, where -1 stands for a result that is not valid.

// RUN: heddle run --as gfx942 %s | FileCheck %s
// RUN: heddle run --subgroup-size 64 %s | FileCheck %s

func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %none = arith.constant -1 : i32
    %i1 = arith.constant 1 : i32
    %i5 = arith.constant 5 : i32
    %i32 = arith.constant 32 : i32
    %i45 = arith.constant 45 : i32
    %i64 = arith.constant 64 : i32
    %n = arith.index_cast %t : index to i32
    %across, %0 = gpu.shuffle xor %n, %i32, %i64 : i32
    %down, %isDown = gpu.shuffle down %n, %i5, %i45 : i32
    %shown = arith.select %isDown, %down, %none : i32
    // A program that assumes 32 lanes gets what it expects in the upper half too.
    %second, %isSecond = gpu.shuffle idx %n, %i1, %i32 : i32
    // CHECK: {{^}}0: 32 5 1 1
    // CHECK: 39: 7 44 33 0
    // CHECK-NEXT: 40: 8 -1 33 0
    // CHECK: 63: 31 -1 33 0
    gpu.printf "%d: %d %d %d %d\n", %n, %across, %shown, %second, %isSecond : i32, i32, i32, i32, i1
    gpu.terminator
  }
  return
}

// RUN: not heddle run --subgroup-size 48 %s 2>&1 | grep 'power of two'
// RUN: not heddle run --subgroup-size 64 --engine vector %s 2>&1 | grep 'reference engine'
