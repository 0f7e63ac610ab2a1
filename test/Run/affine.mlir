// RUN: %check-threads

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c3 = arith.constant 3 : index
  %f0 = arith.constant 0.0 : f32

  // Columns t, t + 2, ... below 8, of which only those from 4 count.
  // CHECK-DAG: for 1: 32
  // CHECK-DAG: for 2: 50
  %sum = affine.for %j = %t to 8 step 2 iter_args(%total = %f0) -> f32 {
    %term = affine.if affine_set<(j) : (j - 4 >= 0)>(%j) -> f32 {
      %x = affine.load %in[symbol(%t), %j] : memref<8x8xf32>
      affine.yield %x : f32
    } else {
      affine.yield %f0 : f32
    }
    %next = arith.addf %total, %term : f32
    affine.yield %next : f32
  }
  gpu.printf "for %ld: %g\n", %t, %sum : index, f32

  // CHECK-DAG: parallel 2: 156 32
  %all:2 = affine.parallel (%i, %j) = (0, 0) to (2, 3)
      reduce ("addf", "maximumf") -> (f32, f32) {
    %x = affine.load %in[%i + symbol(%t), %j] : memref<8x8xf32>
    affine.yield %x, %x : f32, f32
  }
  gpu.printf "parallel %ld: %g %g\n", %t, %all#0, %all#1 : index, f32, f32

  // CHECK-DAG: maps 1: 2 -2 1
  // CHECK-DAG: maps 2: 0 -1 2
  %mod = affine.apply affine_map<(t) -> ((t - 5) mod 3)>(%t)
  %min = affine.min affine_map<(t) -> ((t - 5) floordiv 3, t)>(%t)
  %parts:2 = affine.delinearize_index %mod into (2, 2) : index, index
  %swapped = affine.linearize_index [%parts#1, %parts#0] by (2, 2) : index
  %joined = affine.max affine_map<(a, t) -> (a, t)>(%swapped, %t)
  gpu.printf "maps %ld: %ld %ld %ld\n", %t, %mod, %min, %joined : index, index, index, index

  // CHECK-DAG: ( 32, 33, 34, 0 )
  %tag = memref.alloca() : memref<1xi32>
  affine.dma_start %in[symbol(%t), 2], %out[symbol(%t), 0], %tag[0], %c3
      : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
  affine.dma_wait %tag[0], %c3 : memref<1xi32>
  %row = affine.vector_load %out[symbol(%t), 0] : memref<8x8xf32>, vector<4xf32>
  vector.print %row : vector<4xf32>
  return
}
