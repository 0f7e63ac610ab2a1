// As many calls of printf as a GPU keeps, twice over, and none is lost.
// RUN: %check-targets
// NO-SANITIZER: it would take minutes.

// CHECK-COUNT-262144: .
// CHECK-SAME: end
func.func @main() {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %c512 = arith.constant 512 : index
  affine.for %round = 0 to 2 {
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c512, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
      gpu.printf "%ld.", %t : index
      gpu.terminator
    }
  }
  gpu.printf "end\n"
  return
}
