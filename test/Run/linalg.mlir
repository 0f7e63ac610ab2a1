// RUN: %check-threads

!tile = memref<2x2xf32, strided<[8, 1], offset: ?>>
!square = memref<2x2xf32>

func.func private @show(%m: !square) {
  %c0 = arith.constant 0 : index
  %f0 = arith.constant 0.0 : f32
  %all = vector.transfer_read %m[%c0, %c0], %f0 : !square, vector<2x2xf32>
  vector.print %all : vector<2x2xf32>
  return
}

// Thread 1 has the tile ((1, 2), (11, 12)).
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %f0 = arith.constant 0.0 : f32
  %f1 = arith.constant 1.0 : f32
  %a = memref.subview %in[0, %t] [2, 2] [1, 1] : memref<8x8xf32> to !tile
  %b = memref.alloca() : !square
  %c = memref.alloca() : !square

  // CHECK-DAG: ( ( 24, 27 ), ( 144, 167 ) )
  linalg.fill ins(%f1 : f32) outs(%c : !square)
  linalg.matmul ins(%a, %a : !tile, !tile) outs(%c : !square)
  func.call @show(%c) : (!square) -> ()

  // CHECK-DAG: ( ( 2, 13 ), ( 13, 24 ) )
  linalg.transpose ins(%a : !tile) outs(%b : !square) permutation = [1, 0]
  linalg.add ins(%a, %b : !tile, !square) outs(%c : !square)
  func.call @show(%c) : (!square) -> ()

  // CHECK-DAG: ( ( 3, 23 ), ( 3, 23 ) )
  %sums = memref.alloca() : memref<2xf32>
  linalg.fill ins(%f0 : f32) outs(%sums : memref<2xf32>)
  linalg.reduce { arith.addf } ins(%a : !tile) outs(%sums : memref<2xf32>) dimensions = [1]
  linalg.broadcast ins(%sums : memref<2xf32>) outs(%c : !square) dimensions = [0]
  func.call @show(%c) : (!square) -> ()

  // The upper triangle, with the rows swapped.
  // CHECK-DAG: ( ( 11, 12 ), ( 0, 2 ) )
  linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (1 - i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%a : !tile) outs(%c : !square) {
  ^bb0(%x: f32, %old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %upper = arith.cmpi ule, %i, %j : index
    %y = arith.select %upper, %x, %f0 : f32
    linalg.yield %y : f32
  }
  func.call @show(%c) : (!square) -> ()

  // 1 / (1 + e) and e / (1 + e).
  // CHECK-DAG: ( ( 0.26894{{.}}, 0.73105{{.}} ), ( 0.26894{{.}}, 0.73105{{.}} ) )
  linalg.softmax dimension(1) ins(%a : !tile) outs(%c : !square)
  func.call @show(%c) : (!square) -> ()
  return
}
