// RUN: heddle-opt %s --heddle-normalize-loops --canonicalize | FileCheck %s --check-prefix=IR
// RUN: heddle-opt %s --heddle-normalize-loops | heddle run - | FileCheck %s
// RUN: heddle run %s | FileCheck %s

// IR-LABEL: @main
// IR: scf.for %{{.*}} = %c0 to %c4 step %c1
// IR: scf.for %{{.*}} = %c0 to %c3 step %c1
func.func @main() {
  // CHECK: -3 0 3 6 |
  affine.for %i = -3 to 7 step 3 {
    gpu.printf "%ld ", %i : index
  }
  gpu.printf "|\n"

  // The distance between these bounds does not fit their type.
  // CHECK-NEXT: -100 -30 40 |
  %low = arith.constant -100 : i8
  %high = arith.constant 50 : i8
  %step = arith.constant 70 : i8
  scf.for %i = %low to %high step %step : i8 {
    gpu.printf "%d ", %i : i8
  }
  gpu.printf "|\n"

  // CHECK-NEXT: 50 120 |
  scf.for unsigned %i = %high to %low step %step : i8 {
    gpu.printf "%u ", %i : i8
  }
  // An empty range.
  scf.for %i = %high to %low step %step : i8 {
    gpu.printf "%d ", %i : i8
  }
  gpu.printf "|\n"
  return
}
