// RUN: %check-threads

!tile = vector<2x2xf32>
!pair = vector<2xf32>

// Most checks are for thread 1, with ((1, 2), (11, 12)).
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f0 = arith.constant 0.0 : f32
  %tile = vector.transfer_read %in[%c0, %t], %f0 : memref<8x8xf32>, !tile
  %ones = arith.constant dense<1.0> : !tile
  %hundreds = arith.constant dense<100.0> : !pair

  // CHECK-DAG: ( ( 24, 27 ), ( 144, 167 ) )
  %product = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                     affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %tile, %tile, %ones : !tile, !tile into !tile
  vector.print %product : !tile

  // In f16, 144^2 + 167^2 would be rounded.
  // CHECK-DAG: ( 1405, 48725 )
  %half = arith.truncf %product : !tile to vector<2x2xf16>
  %norms = vector.contract {
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>,
                     affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } %half, %half, %hundreds : vector<2x2xf16>, vector<2x2xf16> into !pair
  vector.print %norms : !pair

  // CHECK-DAG: ( 112, 114 )
  %columns = vector.multi_reduction <add>, %tile, %hundreds [0] : !tile to !pair
  vector.print %columns : !pair

  // CHECK-DAG: ( ( 1, 3 ), ( 11, 23 ) )
  %scan:2 = vector.scan <add>, %tile, %hundreds {inclusive = true, reduction_dim = 1}
      : !tile, !pair
  vector.print %scan#0 : !tile

  // CHECK-DAG: ( ( 2, 3 ), ( 3, 5 ) )
  %top = vector.extract %tile[0] : !pair from !tile
  %outer = vector.outerproduct %top, %top, %ones : !pair, !pair
  vector.print %outer : !tile

  // CHECK-DAG: largest 1: 4
  %largest = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<maxnumf>
  } %top, %top, %f0 : !pair, !pair into f32
  gpu.printf "largest %ld: %g\n", %t, %largest : index, f32

  // Times 2^31, the high half is half the number.
  // CHECK-DAG: ( ( 0, 1 ), ( 5, 6 ) )
  %whole = arith.fptoui %tile : !tile to vector<2x2xi32>
  %scale = arith.constant dense<0x80000000> : vector<2x2xi32>
  %low, %high = arith.mului_extended %whole, %scale : vector<2x2xi32>
  vector.print %high : vector<2x2xi32>

  // The first t of (-10, -11, -12, -13).
  // CHECK-DAG: masked 0: 0 -inf 2147483647
  // CHECK-DAG: masked 3: -33 -10 -12
  %mask = vector.create_mask %t : vector<4xi1>
  %row = vector.load %in[%c1, %c0] : memref<8x8xf32>, vector<4xf32>
  %negative = arith.negf %row : vector<4xf32>
  %integers = arith.fptosi %negative : vector<4xf32> to vector<4xi32>
  %sum = vector.mask %mask {
    vector.reduction <add>, %negative : vector<4xf32> into f32
  } : vector<4xi1> -> f32
  %max = vector.mask %mask {
    vector.reduction <maximumf>, %negative : vector<4xf32> into f32
  } : vector<4xi1> -> f32
  %min = vector.mask %mask {
    vector.reduction <minsi>, %integers : vector<4xi32> into i32
  } : vector<4xi1> -> i32
  gpu.printf "masked %ld: %g %g %d\n", %t, %sum, %max, %min : index, f32, f32, i32
  return
}
