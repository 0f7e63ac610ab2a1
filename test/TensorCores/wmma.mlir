// NVVM's own wmma ops.
// RUN: heddle check %s | FileCheck %s
// RUN: %check-gpu

!factor = !llvm.struct<(vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>)>
!sums = !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
!pair = vector<2xf16>

// A times its transpose: 16in + 240(i + n) + 4960, plus the 1 that was there.
// CHECK: 9041
func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c9 = arith.constant 9 : index
  %c32 = arith.constant 32 : index
  %a = gpu.alloc host_shared () : memref<16x16xf16>
  affine.parallel (%i, %j) = (0, 0) to (16, 16) {
    %x = affine.apply affine_map<(i, j) -> (i + 2 * j)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f16
    affine.store %real, %a[%i, %j] : memref<16x16xf16>
  }
  %c = gpu.alloc host_shared () : memref<16x16xf32>
  affine.parallel (%i, %j) = (0, 0) to (16, 16) {
    %x = affine.apply affine_map<(i, j) -> (1)>(%i, %j)
    %n = arith.index_cast %x : index to i32
    %real = arith.sitofp %n : i32 to f32
    affine.store %real, %c[%i, %j] : memref<16x16xf32>
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %stride = arith.constant 16 : i32
    %a_index = memref.extract_aligned_pointer_as_index %a : memref<16x16xf16> -> index
    %a_bits = arith.index_cast %a_index : index to i64
    %a_at = llvm.inttoptr %a_bits : i64 to !llvm.ptr
    %c_index = memref.extract_aligned_pointer_as_index %c : memref<16x16xf32> -> index
    %c_bits = arith.index_cast %c_index : index to i64
    %c_at = llvm.inttoptr %c_bits : i64 to !llvm.ptr
    %x = nvvm.wmma.load %a_at, %stride {eltype = #nvvm.mma_type<f16>, frag = #nvvm.mma_frag<a>,
        layout = #nvvm.mma_layout<row>, m = 16 : i32, n = 16 : i32, k = 16 : i32} : (!llvm.ptr) -> !factor
    %x0 = llvm.extractvalue %x[0] : !factor
    %x1 = llvm.extractvalue %x[1] : !factor
    %x2 = llvm.extractvalue %x[2] : !factor
    %x3 = llvm.extractvalue %x[3] : !factor
    %x4 = llvm.extractvalue %x[4] : !factor
    %x5 = llvm.extractvalue %x[5] : !factor
    %x6 = llvm.extractvalue %x[6] : !factor
    %x7 = llvm.extractvalue %x[7] : !factor
    %y = nvvm.wmma.load %a_at, %stride {eltype = #nvvm.mma_type<f16>, frag = #nvvm.mma_frag<b>,
        layout = #nvvm.mma_layout<col>, m = 16 : i32, n = 16 : i32, k = 16 : i32} : (!llvm.ptr) -> !factor
    %y0 = llvm.extractvalue %y[0] : !factor
    %y1 = llvm.extractvalue %y[1] : !factor
    %y2 = llvm.extractvalue %y[2] : !factor
    %y3 = llvm.extractvalue %y[3] : !factor
    %y4 = llvm.extractvalue %y[4] : !factor
    %y5 = llvm.extractvalue %y[5] : !factor
    %y6 = llvm.extractvalue %y[6] : !factor
    %y7 = llvm.extractvalue %y[7] : !factor
    %z = nvvm.wmma.load %c_at, %stride {eltype = #nvvm.mma_type<f32>, frag = #nvvm.mma_frag<c>,
        layout = #nvvm.mma_layout<row>, m = 16 : i32, n = 16 : i32, k = 16 : i32} : (!llvm.ptr) -> !sums
    %z0 = llvm.extractvalue %z[0] : !sums
    %z1 = llvm.extractvalue %z[1] : !sums
    %z2 = llvm.extractvalue %z[2] : !sums
    %z3 = llvm.extractvalue %z[3] : !sums
    %z4 = llvm.extractvalue %z[4] : !sums
    %z5 = llvm.extractvalue %z[5] : !sums
    %z6 = llvm.extractvalue %z[6] : !sums
    %z7 = llvm.extractvalue %z[7] : !sums
    %d = nvvm.wmma.mma %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7,
        %y0, %y1, %y2, %y3, %y4, %y5, %y6, %y7, %z0, %z1, %z2, %z3, %z4, %z5, %z6, %z7
        {eltypeA = #nvvm.mma_type<f16>, eltypeB = #nvvm.mma_type<f32>, layoutA = #nvvm.mma_layout<row>,
         layoutB = #nvvm.mma_layout<col>, m = 16 : i32, n = 16 : i32, k = 16 : i32}
        : (!pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
           !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
           f32, f32, f32, f32, f32, f32, f32, f32) -> !sums
    %d0 = llvm.extractvalue %d[0] : !sums
    %d1 = llvm.extractvalue %d[1] : !sums
    %d2 = llvm.extractvalue %d[2] : !sums
    %d3 = llvm.extractvalue %d[3] : !sums
    %d4 = llvm.extractvalue %d[4] : !sums
    %d5 = llvm.extractvalue %d[5] : !sums
    %d6 = llvm.extractvalue %d[6] : !sums
    %d7 = llvm.extractvalue %d[7] : !sums
    nvvm.wmma.store %c_at, %stride, %d0, %d1, %d2, %d3, %d4, %d5, %d6, %d7
        {eltype = #nvvm.mma_type<f32>, layout = #nvvm.mma_layout<row>, m = 16 : i32, n = 16 : i32, k = 16 : i32}
        : !llvm.ptr, f32, f32, f32, f32, f32, f32, f32, f32
    gpu.terminator
  }
  %x = memref.load %c[%c9, %c5] : memref<16x16xf32>
  vector.print %x : f32
  return
}
