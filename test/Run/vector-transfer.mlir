// RUN: %check-threads

!even = memref<4xf32, strided<[2], offset: ?>>

// The checks are for thread 3.
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %f0 = arith.constant 0.0 : f32
  %pad = arith.constant -1.0 : f32
  %edge = arith.addi %t, %c4 : index

  // CHECK-DAG: ( ( 76, 77, -1 ), ( -1, -1, -1 ) )
  %corner = vector.transfer_read %in[%edge, %c6], %pad : memref<8x8xf32>, vector<2x3xf32>
  vector.print %corner : vector<2x3xf32>

  // The mask is in the memref's order: two rows and one column.
  // CHECK-DAG: ( ( 31, 41, -1 ), ( -1, -1, -1 ) )
  %part = vector.create_mask %c2, %c1 : vector<3x2xi1>
  %turned = vector.transfer_read %in[%t, %c1], %pad, %part
      {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<8x8xf32>, vector<2x3xf32>
  vector.print %turned : vector<2x3xf32>

  // CHECK-DAG: ( ( 35, 45 ), ( 35, 45 ) )
  %repeated = vector.transfer_read %in[%t, %c5], %pad
      {permutation_map = affine_map<(i, j) -> (0, i)>, in_bounds = [true, true]}
      : memref<8x8xf32>, vector<2x2xf32>
  vector.print %repeated : vector<2x2xf32>

  // CHECK-DAG: ( 37 )
  %one = vector.transfer_read %in[%t, %c7], %pad : memref<8x8xf32>, vector<f32>
  vector.print %one : vector<f32>

  // CHECK-DAG: ( 30, 31, 32, -1 )
  %mask = vector.create_mask %t : vector<4xi1>
  %start = vector.mask %mask {
    vector.transfer_read %in[%t, %c0], %pad : memref<8x8xf32>, vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  vector.print %start : vector<4xf32>

  // Only two elements fit in the view.
  // CHECK-DAG: ( 0, 0, 0, 0, 30, 0, 31, 0 )
  %even = memref.subview %out[%t, 0] [1, 4] [1, 2] : memref<8x8xf32> to !even
  vector.transfer_write %start, %even[%c2] : vector<4xf32>, !even
  %row = vector.load %out[%t, %c0] : memref<8x8xf32>, vector<8xf32>
  vector.print %row : vector<8xf32>

  // CHECK-DAG: ( 36, 34, 32, -1 )
  %source = memref.subview %in[%t, 0] [1, 4] [1, 2] : memref<8x8xf32> to !even
  %order = arith.constant dense<[3, 2, 1, 0]> : vector<4xi8>
  %gathered = vector.gather %source[%c0] [%order], %mask, %start
      : !even, vector<4xi8>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %gathered : vector<4xf32>

  // CHECK-DAG: ( ( ( 31, 0 ) ), ( ( 41, 0 ) ), ( ( 0, 0 ) ) )
  %cube = memref.alloca() : memref<3x1x2xf32>
  linalg.fill ins(%f0 : f32) outs(%cube : memref<3x1x2xf32>)
  vector.transfer_write %turned, %cube[%c0, %c0, %c0], %part
      {permutation_map = affine_map<(i, j, k) -> (k, i)>} : vector<2x3xf32>, memref<3x1x2xf32>
  %written = vector.load %cube[%c0, %c0, %c0] : memref<3x1x2xf32>, vector<3x1x2xf32>
  vector.print %written : vector<3x1x2xf32>

  // CHECK-DAG: ( 36, 34, 32, 9 )
  %nines = arith.constant dense<9.0> : vector<4xf32>
  %merged = vector.mask %mask, %nines {
    vector.yield %gathered : vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  vector.print %merged : vector<4xf32>
  return
}
