// A program in which nothing is old but a layout that MLIR now infers as strided.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

#shifted = affine_map<(i, j)[s] -> (i * 4 + s + j)>
func.func @flatten(%m: memref<2x4xf32, #shifted>) {
  // CHECK: memref<2x4xf32, strided<[4, 1], offset: ?>> into memref<8xf32, strided<[1], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x4xf32, #shifted> into memref<8xf32, affine_map<(i)[s] -> (i + s)>>
  return
}
