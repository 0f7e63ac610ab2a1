// RUN: %check-targets

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c42 = arith.constant 42 : index
  %i4 = arith.constant 4 : i32
  %i42 = arith.constant 42 : i32
  // CHECK: before
  gpu.printf "before\n"

  // CHECK-NEXT: [00042] [+42] [0x2a] [52] [*] [%] [0042]
  // CHECK-NEXT: [-3] [253] [-5000000000] [fffffffed5fa0e00]
  // CHECK-NEXT: [1.500000] [1.50e+00] [1.5] [0x1.8p+0]
  // CHECK-NEXT: 100% text
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %byte = arith.constant -3 : i8
    %long = arith.constant -5000000000 : i64
    %half = arith.constant 1.5 : f16
    gpu.printf "[%05d] [%+i] [%#x] [%o] [%c] [%%] [%0*u]\n", %i42, %i42, %i42, %i42, %i42, %i4, %c42
        : i32, i32, i32, i32, i32, i32, index
    gpu.printf "[%ld] [%hhu] [%lld] [%lx]\n", %byte, %byte, %long, %long : i8, i8, i64, i64
    gpu.printf "[%f] [%.2e] [%lg] [%a]\n", %half, %half, %half, %half : f16, f16, f16, f16
    vector.print str "100% text\n"
    gpu.terminator
  }

  // Within a subgroup, each statement prints in thread order.
  // CHECK-NEXT: a0 a1 a2 a3 b1 b3 c0 c1 c2 c3 after
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    gpu.printf "a%ld ", %t : index
    %odd = arith.index_cast %t : index to i1
    scf.if %odd {
      gpu.printf "b%ld ", %t : index
    }
    gpu.printf "c%ld ", %t : index
    gpu.terminator
  }
  gpu.printf "after\n"
  return
}
