// cp.async, ldmatrix and mma.sync run and are checked with no flag.
// RUN: heddle run %s | FileCheck %s
// RUN: %check-gpu
// RUN: heddle check %s | FileCheck %s
// RUN: sed '/^ *gpu.barrier/d' %s | not heddle check - 2>&1 | grep 'error: data-race'
// RUN: sed '/^ *nvgpu.device_async_wait/d' %s | not heddle check - 2>&1 | grep 'error: uninitialized'

!tile = memref<16x16xf16, 3>

// With A[i, j] = i + 2j and B[n, k] = A[n, k], D[i, n] = 16in + 240(i + n) + 4960.
// Lane 6 has rows 1 and 9 of columns 4 and 5.
// CHECK: 6224 6480 8656 9040
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %a = gpu.alloc host_shared () : memref<16x16xf16>
  affine.parallel (%i, %j) = (0, 0) to (16, 16) {
    %x = affine.apply affine_map<(i, j) -> (i + 2 * j)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f16
    affine.store %real, %a[%i, %j] : memref<16x16xf16>
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%tile : !tile) {
    %half = arith.remui %t, %c2 : index
    %row = arith.divui %t, %c2 : index
    %column = arith.muli %half, %c8 : index
    %copy = nvgpu.device_async_copy %a[%row, %column], %tile[%row, %column], 8
        : memref<16x16xf16> to !tile
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group
    gpu.barrier

    %a_row = arith.remui %t, %c16 : index
    %a_half = arith.divui %t, %c16 : index
    %a_column = arith.muli %a_half, %c8 : index
    %lhs = nvgpu.ldmatrix %tile[%a_row, %a_column] {numTiles = 4 : i32, transpose = false}
        : !tile -> vector<4x2xf16>
    %b_row = arith.remui %t, %c8 : index
    %b_column = arith.andi %t, %c8 : index
    %rhs = nvgpu.ldmatrix %tile[%b_row, %b_column] {numTiles = 2 : i32, transpose = false}
        : !tile -> vector<2x2xf16>
    %zeros = arith.constant dense<0.0> : vector<2x2xf32>
    %d = nvgpu.mma.sync(%lhs, %rhs, %zeros) {mmaShape = [16, 8, 16]}
        : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>

    %c6 = arith.constant 6 : index
    %prints = arith.cmpi eq, %t, %c6 : index
    scf.if %prints {
      %x:4 = vector.to_elements %d : vector<2x2xf32>
      gpu.printf "%g %g %g %g\n", %x#0, %x#1, %x#2, %x#3 : f32, f32, f32, f32
    }
    gpu.terminator
  }
  return
}
