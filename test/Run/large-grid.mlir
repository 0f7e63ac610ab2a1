// A block's buffers are reused by the next, so the stack does not grow with the grid.
// RUN: heddle run --engine vector %s | FileCheck %s

// CHECK: 200000
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %blocks = arith.constant 100000 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %total = memref.alloca() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      private(%own : memref<16384xi32, #gpu.address_space<private>>) {
    memref.store %one, %own[%tx] : memref<16384xi32, #gpu.address_space<private>>
    gpu.barrier
    %x = memref.load %own[%tx] : memref<16384xi32, #gpu.address_space<private>>
    %old = memref.atomic_rmw addi %x, %total[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %sum = memref.load %total[] : memref<i32>
  vector.print %sum : i32
  return
}
