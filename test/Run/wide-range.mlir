// The distance between the bounds of this loop does not fit their type.
// RUN: %check-targets

// CHECK: {{^}}-100 -30 40 |
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %low = arith.constant -100 : i8
    %high = arith.constant 50 : i8
    %step = arith.constant 70 : i8
    scf.for %i = %low to %high step %step : i8 {
      gpu.printf "%d ", %i : i8
    }
    gpu.printf "|\n"
    gpu.terminator
  }
  return
}
