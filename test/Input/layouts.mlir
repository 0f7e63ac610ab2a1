// Strided layouts, and type aliases.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

#rows = affine_map<(d0, d1)[s0] -> (d0 * 8 + s0 + d1)>
// CHECK: !tile = memref<2x2xf32, strided<[8, 1], offset: ?>>
!tile = type memref<2x2xf32, offset: ?, strides: [8, 1]>

func @views(%m: memref<8x8xf32>, %i: index) {
  // CHECK: = memref.subview %m[%i, 0] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32, strided<[8, 1], offset: ?>>
  %a = subview %m[%i, 0] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32, #rows>
  // The two old spellings were one type.
  %x = load %a[%i, %i] : !tile
  // CHECK: to memref<2x2xf32, strided<[?, ?], offset: ?>>
  %b = subview %m[%i, %i] [2, 2] [%i, %i] : memref<8x8xf32> to memref<2x2xf32, affine_map<(i, j)[o, s, t] -> (s * i + j * t + o)>>
  // CHECK: static_offsets = array<i64: 0, 0>, static_sizes = array<i64: -9223372036854775808, 2>, static_strides = array<i64: 1, 1>}
  %c = "std.subview"(%m, %i) {operand_segment_sizes = dense<[1, 0, 1, 0]> : vector<4xi32>, static_offsets = [0, 0], static_sizes = [-1, 2], static_strides = [1, 1]} : (memref<8x8xf32>, index) -> memref<?x2xf32, offset: 0, strides: [8, 1]>
  // CHECK: = memref.transpose %m (i, j) -> (j, i) : memref<8x8xf32> to memref<8x8xf32, strided<[1, 8]>>
  %t = transpose %m (i, j) -> (j, i) : memref<8x8xf32> to memref<8x8xf32, offset: 0, strides: [1, 8]>
  // CHECK: = memref.reinterpret_cast %m to offset: [3], sizes: [4], strides: [2] : memref<8x8xf32> to memref<4xf32, strided<[2], offset: 3>>
  %r = memref_reinterpret_cast %m to offset: [3], sizes: [4], strides: [2] : memref<8x8xf32> to memref<4xf32, offset: 3, strides: [2]>
  return
}

// CHECK: @identity(memref<?xf32, 3>, memref<?xf32, affine_map<(i) -> (i)>>)
func @identity(memref<?xf32, offset: 0, strides: [1], 3>, memref<?xf32, affine_map<(i) -> (i)>>)
// CHECK: @tiled(memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>)
func @tiled(memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>)
