// Views that a parallel loop makes may overlap, so the loop inside keeps its order.
// RUN: %check-offload

// CHECK: 7 7
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i7 = arith.constant 7 : i32
  %all = memref.alloc() : memref<128xi32>
  linalg.fill ins(%i0 : i32) outs(%all : memref<128xi32>)
  memref.store %i7, %all[%c0] : memref<128xi32>
  memref.store %i7, %all[%c64] : memref<128xi32>
  scf.forall (%i) in (2) {
    %first = arith.muli %i, %c64 : index
    %second = arith.addi %first, %c1 : index
    %from = memref.reinterpret_cast %all to offset: [%first], sizes: [63], strides: [1]
        : memref<128xi32> to memref<63xi32, strided<[1], offset: ?>>
    %to = memref.reinterpret_cast %all to offset: [%second], sizes: [63], strides: [1]
        : memref<128xi32> to memref<63xi32, strided<[1], offset: ?>>
    scf.for %j = %c0 to %c63 step %c1 {
      %x = memref.load %from[%j] : memref<63xi32, strided<[1], offset: ?>>
      memref.store %x, %to[%j] : memref<63xi32, strided<[1], offset: ?>>
    }
  }
  %c127 = arith.constant 127 : index
  %x = memref.load %all[%c63] : memref<128xi32>
  %y = memref.load %all[%c127] : memref<128xi32>
  gpu.printf "%d %d\n", %x, %y : i32, i32
  return
}
