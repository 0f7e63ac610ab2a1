// The vector dialect.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

!row = type vector<4xf32>

func @elements(%f: f32, %i: i32, %n: index, %point: vector<f32>, %grid: vector<2x4xf32>) {
  // CHECK: %v = vector.broadcast %f : f32 to vector<4xf32>
  %v = splat %f : vector<4xf32>
  // CHECK: %w = vector.broadcast %f : f32 to !row
  %w = vector.splat %f : !row
  // CHECK: %q = vector.broadcast %f : f32 to vector<4xf32>
  %q = "std.splat"(%f) : (f32) -> vector<4xf32>
  // CHECK: %0 = vector.extract %v[%n] : f32 from !row
  %0 = vector.extractelement %v[%n : index] : !row
  // CHECK: [[LANE:%.+]] = arith.index_castui %i : i32 to index
  // CHECK-NEXT: %1 = vector.extract %v{{.}}[[LANE]]] : f32 from !row
  %1 = vector.extractelement %v[%i : i32] : !row
  // CHECK: %2 = vector.extract %point[] : f32 from vector<f32>
  %2 = vector.extractelement %point[] : vector<f32>
  // CHECK: %3 = vector.insert %f, %v[%n] : f32 into !row
  %3 = vector.insertelement %f, %v[%n : index] : !row
  // CHECK: [[LANE:%.+]] = arith.index_castui %i : i32 to index
  // CHECK-NEXT: %4 = vector.insert %f, %v{{.}}[[LANE]]] : f32 into !row
  %4 = vector.insertelement %f, %v[%i : i32] : !row
  // CHECK: %5 = vector.insert %f, %point[] : f32 into vector<f32>
  %5 = vector.insertelement %f, %point[] : vector<f32>
  // CHECK: %6 = vector.extract %grid[1] : vector<4xf32> from vector<2x4xf32>
  %6 = vector.extract %grid[1] : vector<2x4xf32>
  // CHECK: %7 = vector.extract %grid[1, 3] : f32 from vector<2 x 4 x f32>
  %7 = vector.extract %grid[1 : i32, 3 : i32] : vector<2 x 4 x f32>
  // CHECK: %8 = vector.insert %f, %v[2] : f32 into !row
  %8 = vector.insert %f, %v[2 : i32] : f32 into !row
  // CHECK: %9 = vector.shuffle %v, %w[0, 7] : !row, !row
  %9 = vector.shuffle %v, %w[0 : i32, 7 : i32] : !row, !row
  // CHECK: = vector.extract_strided_slice %v
  %10 = vector.strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : !row to vector<2xf32>
  // CHECK: = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 2 : i32} : !row into !row
  %11 = vector.flat_transpose %v {rows = 2 : i32, columns = 2 : i32} : !row -> !row
  // CHECK: = llvm.intr.matrix.multiply %v, %w
  %12 = vector.matrix_multiply %v, %w {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (!row, !row) -> !row
  // CHECK: vector.print %v : !row
  vector.print %v : !row
  return
}

func @reductions(%v: !row, %k: vector<4xi32>, %grid: vector<2x4xf32>, %f: f32) {
  // CHECK: = vector.reduction <add>, %v, %f : !row into f32
  %0 = vector.reduction "add", %v, %f : !row into f32
  // CHECK: = vector.reduction <maxnumf>, %v
  %1 = vector.reduction "max", %v : !row into f32
  // CHECK: = vector.reduction <minsi>, %k
  %2 = vector.reduction "min", %k : vector<4xi32> into i32
  // CHECK: = vector.reduction <minnumf>, %v
  %3 = vector.reduction <minf>, %v : !row into f32
  // CHECK: [[ONE:%.+]] = arith.constant dense<1.0> : !row
  // CHECK-NEXT: %4 = vector.multi_reduction <mul>, %grid, [[ONE]] [0]
  %4 = vector.multi_reduction #vector.kind<mul>, %grid [0] : vector<2x4xf32> to !row
  // CHECK: = vector.multi_reduction <maxnumf>, %grid, %f [0, 1]
  %5 = vector.multi_reduction <maxf>, %grid, %f [0, 1] : vector<2x4xf32> to f32
  // CHECK: {kind = #vector.kind<maxnumf>}
  %6 = vector.outerproduct %v, %f, %v {kind = #vector.kind<max>} : !row, f32
  return
}

// CHECK: #lowest = {kind = #vector.kind<minnumf>}
#lowest = {kind = #vector.kind<minf>}
// CHECK: #highest = {kind = #vector.kind<maxnumf>}
#highest = {kind = #vector.kind<maxf>}

func @memory(%m: memref<?xf32>, %i: index, %f: f32, %mask: vector<4xi1>, %k: vector<4xi32>) {
  // CHECK: {in_bounds = [true]}
  %v = vector.transfer_read %m[%i], %f {masked = [false]} : memref<?xf32>, !row
  // CHECK: [[ZERO:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: %0 = vector.maskedload %m{{.}}[[ZERO]]], %mask, %v
  %0 = vector.maskedload %m, %mask, %v : memref<?xf32>, vector<4xi1>, !row into !row
  // CHECK: [[ZERO:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: vector.maskedstore %m{{.}}[[ZERO]]], %mask, %v : memref<?xf32>, vector<4xi1>, !row
  vector.maskedstore %m, %mask, %v : vector<4xi1>, !row into memref<?xf32>
  // CHECK: %2 = vector.gather %m[%start_{{[0-9]+}}][%k], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, !row into !row
  %2 = vector.gather %m, %k, %mask, %v : (memref<?xf32>, vector<4xi32>, vector<4xi1>, !row) -> !row
  // CHECK: vector.scatter %m[%start_{{[0-9]+}}][%k], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, !row
  vector.scatter %m, %k, %mask, %v : vector<4xi32>, vector<4xi1>, !row into memref<?xf32>
  // CHECK: [[ZERO:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: %1 = vector.gather %m{{.}}[[ZERO]]][%k], %mask, %v
  %1 = vector.gather %m[%k], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, !row into !row
  return
}
