// RUN: %check-threads
// NOT-ON: gfx942 gfx1100 vulkan (a heap)

// The checks are for thread 2, whose mask is (1, 1, 0, 0).
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %f0 = arith.constant 0.0 : f32
  %mask = vector.create_mask %t : vector<4xi1>
  %nines = arith.constant dense<9.0> : vector<4xf32>

  // CHECK-DAG: ( ( 22, 23 ), ( 32, 33 ) )
  // CHECK-DAG: ( ( 0, 22, 23 ), ( 0, 32, 33 ) )
  %tile = vector.load %in[%t, %t] : memref<8x8xf32>, vector<2x2xf32>
  vector.print %tile : vector<2x2xf32>
  %private = memref.alloca() : memref<2x3xf32>
  linalg.fill ins(%f0 : f32) outs(%private : memref<2x3xf32>)
  vector.store %tile, %private[%c0, %c1] : memref<2x3xf32>, vector<2x2xf32>
  %stored = vector.load %private[%c0, %c0] : memref<2x3xf32>, vector<2x3xf32>
  vector.print %stored : vector<2x3xf32>

  // CHECK-DAG: ( 21, 22, 9, 9 )
  %masked = vector.maskedload %in[%t, %c1], %mask, %nines : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %masked : vector<4xf32>

  // CHECK-DAG: ( 27, 30, 9, 9 )
  %offsets = arith.constant dense<[7, 8, 1, 5]> : vector<4xi32>
  %gathered = vector.gather %in[%t, %c0] [%offsets], %mask, %nines
      : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %gathered : vector<4xf32>

  // CHECK-DAG: ( 9, 24, 9, 25 )
  %sparse = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %expanded = vector.expandload %in[%t, %c4], %sparse, %nines : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %expanded : vector<4xf32>

  // CHECK-DAG: ( 21, 22, 24, 25, 33, 32, 23, 22 )
  %places = arith.constant dense<[[7, 6], [5, 4]]> : vector<2x2xindex>
  %all = vector.constant_mask [2, 2] : vector<2x2xi1>
  vector.scatter %out[%t, %c0] [%places], %all, %tile
      : memref<8x8xf32>, vector<2x2xindex>, vector<2x2xi1>, vector<2x2xf32>
  vector.compressstore %out[%t, %c2], %sparse, %expanded : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  vector.maskedstore %out[%t, %c0], %mask, %masked : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %row = vector.load %out[%t, %c0] : memref<8x8xf32>, vector<8xf32>
  vector.print %row : vector<8xf32>

  // Each i1 of a memref has a byte to itself.
  // CHECK-DAG: ( 1, 1, 0, 0 )
  // CHECK-DAG: flag 2: 1
  %flags = memref.alloca() : memref<4xi1>
  vector.store %mask, %flags[%c0] : memref<4xi1>, vector<4xi1>
  %flag = memref.load %flags[%c1] : memref<4xi1>
  %loaded = vector.load %flags[%c0] : memref<4xi1>, vector<4xi1>
  vector.print %loaded : vector<4xi1>
  gpu.printf "flag %ld: %d\n", %t, %flag : index, i1

  // CHECK-DAG: ( ( 24, 25, 26, 27 ), ( 9, 9, 9, 9 ) )
  %source = memref.subview %in[%t, 4] [1, 4] [1, 1]
      : memref<8x8xf32> to memref<4xf32, strided<[1], offset: ?>>
  %four = memref.alloca() : memref<4xf32>
  memref.copy %source, %four : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32>
  %asVector = vector.type_cast %four : memref<4xf32> to memref<vector<4xf32>>
  %value = memref.load %asVector[] : memref<vector<4xf32>>
  %vectors = memref.alloca() : memref<2xvector<4xf32>>
  memref.store %value, %vectors[%c1] : memref<2xvector<4xf32>>
  %pair = vector.transfer_read %vectors[%c1], %nines : memref<2xvector<4xf32>>, vector<2x4xf32>
  vector.print %pair : vector<2x4xf32>

  // CHECK-DAG: unaligned 2: 188
  %bytes = memref.alloc() {alignment = 64} : memref<132xi8>
  %shifted = memref.view %bytes[%c4][] : memref<132xi8> to memref<4xvector<8xf32>>
  %own = vector.load %in[%t, %c0] : memref<8x8xf32>, vector<8xf32>
  memref.store %own, %shifted[%t] : memref<4xvector<8xf32>>
  gpu.printf "stored\n"
  %back = memref.load %shifted[%t] : memref<4xvector<8xf32>>
  %sum = vector.reduction <add>, %back : vector<8xf32> into f32
  gpu.printf "unaligned %ld: %g\n", %t, %sum : index, f32
  return
}
