// Needs functions of SLEEF and of libgcc.

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %t : index to i64
    %x = arith.sitofp %n : i64 to f64
    %y = math.tan %x : f64
    %half = arith.truncf %y : f64 to f16
    %wide = arith.fptosi %y : f64 to i128
    %narrow = arith.trunci %wide : i128 to i64
    gpu.printf "%.17g %g %lld\n", %y, %half, %narrow : f64, f16, i64
    gpu.terminator
  }
  return
}

func.func @fault() {
  %false = arith.constant false
  cf.assert %false, "on purpose"
  return
}
