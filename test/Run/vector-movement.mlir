// RUN: %check-threads

!tile = vector<2x4xf32>

// The checks are for thread 1, with ((10, 11, 12, 13), (20, 21, 22, 23)).
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %f0 = arith.constant 0.0 : f32
  %f9 = arith.constant 9.0 : f32
  %tile = vector.transfer_read %in[%t, %c0], %f0 : memref<8x8xf32>, !tile

  // CHECK-DAG: ( ( 10, 20 ), ( 11, 21 ), ( 12, 22 ), ( 13, 23 ) )
  %turned = vector.transpose %tile, [1, 0] : !tile to vector<4x2xf32>
  vector.print %turned : vector<4x2xf32>

  // CHECK-DAG: ( ( 10, 11, 12, 13 ), ( 20, 9, 22, 23 ) )
  // CHECK-DAG: ( 20, 9, 22, 23 )
  %parity = arith.remui %t, %c2 : index
  %changed = vector.insert %f9, %tile[%parity, %t] : f32 into !tile
  %row = vector.extract %changed[%parity] : vector<4xf32> from !tile
  vector.print %changed : !tile
  vector.print %row : vector<4xf32>

  // CHECK-DAG: ( 23, 10, 9 )
  %first = vector.extract %tile[0] : vector<4xf32> from !tile
  %picked = vector.shuffle %first, %row [7, 0, 5] : vector<4xf32>, vector<4xf32>
  vector.print %picked : vector<3xf32>

  // CHECK-DAG: ( 11, 10, 13, 12 )
  %even, %odd = vector.deinterleave %first : vector<4xf32> -> vector<2xf32>
  %swapped = vector.interleave %odd, %even : vector<2xf32> -> vector<4xf32>
  vector.print %swapped : vector<4xf32>

  // CHECK-DAG: ( ( 10, 11, 21, 22 ), ( 20, 21, 22, 23 ) )
  %slice = vector.extract_strided_slice %tile
      {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]} : !tile to vector<1x2xf32>
  %patched = vector.insert_strided_slice %slice, %tile
      {offsets = [0, 2], strides = [1, 1]} : vector<1x2xf32> into !tile
  vector.print %patched : !tile

  // 10.0 is 0x41200000, and 12.0 is 0x41400000.
  // CHECK-DAG: ( 0, 16672, 0, 16704 )
  %halves = vector.bitcast %even : vector<2xf32> to vector<4xi16>
  vector.print %halves : vector<4xi16>

  // CHECK-DAG: ( ( 1, 1 ), ( 2, 2 ) )
  %steps = vector.step : vector<2xindex>
  %own = vector.broadcast %t : index to vector<2xindex>
  %ids = arith.addi %steps, %own : vector<2xindex>
  %column = vector.shape_cast %ids : vector<2xindex> to vector<2x1xindex>
  %spread = vector.broadcast %column : vector<2x1xindex> to vector<2x2xindex>
  vector.print %spread : vector<2x2xindex>
  return
}
