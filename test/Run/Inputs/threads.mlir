// What %check-threads appends to a test. Calls @thread(t, in, out) for t from 0
// to 3, where in[i][j] is 10 * i + j and out is all zeros.

func.func private @buffers() -> (memref<8x8xf32>, memref<8x8xf32>) {
  %f0 = arith.constant 0.0 : f32
  %in = memref.alloc() : memref<8x8xf32>
  %out = memref.alloc() : memref<8x8xf32>
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    %k = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    %n = arith.index_cast %k : index to i32
    %x = arith.sitofp %n : i32 to f32
    affine.store %x, %in[%i, %j] : memref<8x8xf32>
    affine.store %f0, %out[%i, %j] : memref<8x8xf32>
  }
  return %in, %out : memref<8x8xf32>, memref<8x8xf32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %in, %out = call @buffers() : () -> (memref<8x8xf32>, memref<8x8xf32>)
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    func.call @thread(%t, %in, %out) : (index, memref<8x8xf32>, memref<8x8xf32>) -> ()
    gpu.terminator
  }
  return
}

func.func @host() {
  %in, %out = call @buffers() : () -> (memref<8x8xf32>, memref<8x8xf32>)
  affine.for %t = 0 to 4 {
    func.call @thread(%t, %in, %out) : (index, memref<8x8xf32>, memref<8x8xf32>) -> ()
  }
  return
}
