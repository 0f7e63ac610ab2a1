// REQUIRES: rocm-device-libs
// RUN: heddle build --target hip --arch gfx942 %s -o - | llvm-nm -u - | count 0
// RUN: heddle build --target hip --arch gfx1100 %s -o - | llvm-readelf --notes - | grep hostcall_buffer
// RUN: heddle run --as gfx942 %s | FileCheck %s
// RUN: %fails env ROCM_PATH=%t.none heddle build --target hip %s -o - | FileCheck %s --check-prefix=MISSING

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %t : index to i32
    %x = arith.sitofp %n : i32 to f64
    // MISSING: :[[@LINE+1]]:10: error: this op needs ROCm's device libraries: cannot find
    %y = math.sin %x : f64
    // CHECK: 0 0.000 0 0 0 0 0 0 100%
    // CHECK-NEXT: 1 0.841 1 1 1 1 1 1 100%
    gpu.printf "%d %.3f %d %d %d %d %d %ld 100%%\n", %n, %y, %n, %n, %n, %n, %n, %t
        : i32, f64, i32, i32, i32, i32, i32, index
    gpu.terminator
  }
  return
}
