// Two blocks of four threads each write the square of their number.
// Run it with `heddle run examples/first-kernel.mlir`.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  // Both the host and a GPU can reach this.
  %squares = gpu.alloc host_shared () : memref<8xi32>

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %n = arith.index_cast %i : index to i32
    %square = arith.muli %n, %n : i32
    memref.store %square, %squares[%i] : memref<8xi32>
    gpu.terminator
  }

  %all = vector.load %squares[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  gpu.dealloc %squares : memref<8xi32>
  return
}
