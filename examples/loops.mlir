// Plain loops, which `--offload` turns into a kernel with a reduction in it.
// Try `heddle run examples/loops.mlir --offload -e row_sums --arg '[[1, 2], [3, 4]]'`.

func.func @row_sums(%matrix: memref<?x?xi32>) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = memref.dim %matrix, %c0 : memref<?x?xi32>
  %columns = memref.dim %matrix, %c1 : memref<?x?xi32>
  %sums = memref.alloc(%rows) : memref<?xi32>
  affine.for %i = 0 to %rows {
    %sum = affine.for %j = 0 to %columns iter_args(%so_far = %zero) -> i32 {
      %x = affine.load %matrix[%i, %j] : memref<?x?xi32>
      %next = arith.addi %so_far, %x : i32
      affine.yield %next : i32
    }
    affine.store %sum, %sums[%i] : memref<?xi32>
  }
  return %sums : memref<?xi32>
}
