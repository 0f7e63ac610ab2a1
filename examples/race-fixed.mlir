// race.mlir with its barrier. `heddle check` finds nothing in it.

!tile = memref<64xi32, #gpu.address_space<workgroup>>

func.func @reverse(%data: memref<64xi32>) {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             workgroup(%tile : !tile) {
    %own = memref.load %data[%tx] : memref<64xi32>
    memref.store %own, %tile[%tx] : !tile
    // No thread reads the tile until all have written it.
    gpu.barrier
    %mirror = arith.subi %c63, %tx : index
    %other = memref.load %tile[%mirror] : !tile
    memref.store %other, %data[%tx] : memref<64xi32>
    gpu.terminator
  }
  return
}
