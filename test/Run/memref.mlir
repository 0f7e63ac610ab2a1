// RUN: %check-threads
// NOT-ON: gfx942 gfx1100 vulkan (a heap)

!column = memref<4xf32, strided<[16], offset: ?>>
!sparse = memref<4x2xf32, strided<[1, 8], offset: 3>>

memref.global "private" constant @primes : memref<4xi16> = dense<[2, 3, 5, -7]>
memref.global "private" constant @flags : memref<4xi1> = dense<[true, false, false, true]>
memref.global "private" constant @scale : memref<bf16> = dense<1.5>

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %f1 = arith.constant 1.0 : f32
  %f9 = arith.constant 9.0 : f32

  // CHECK-DAG: views 3: 43 31 3 30
  %column = memref.subview %in[0, %t] [4, 1] [2, 1] : memref<8x8xf32> to !column
  %strided = memref.load %column[%c2] : !column
  %turned = memref.transpose %in (i, j) -> (j, i) : memref<8x8xf32> to memref<8x8xf32, strided<[1, 8]>>
  %across = memref.load %turned[%c1, %t] : memref<8x8xf32, strided<[1, 8]>>
  %flat = memref.collapse_shape %in [[0, 1]] : memref<8x8xf32> into memref<64xf32>
  %linear = memref.load %flat[%t] : memref<64xf32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [4, 4, 4]
      : memref<64xf32> into memref<4x4x4xf32>
  %deep = memref.load %cube[%c1, %c2, %c0] : memref<4x4x4xf32>
  gpu.printf "views %ld: %g %g %g %g\n", %t, %strided, %across, %linear, %deep
      : index, f32, f32, f32, f32

  // CHECK-DAG: chosen 0: 7
  // CHECK-DAG: chosen 1: 0
  %flags = memref.get_global @flags : memref<4xi1>
  %flag = memref.load %flags[%t] : memref<4xi1>
  %either = arith.select %flag, %in, %out : memref<8x8xf32>
  %chosen = memref.load %either[%t, %c7] : memref<8x8xf32>
  gpu.printf "chosen %ld: %g\n", %t, %chosen : index, f32

  // CHECK-DAG: globals 3: -7 1.5
  %primes = memref.get_global @primes : memref<4xi16>
  %scale = memref.get_global @scale : memref<bf16>
  %prime = memref.load %primes[%t] : memref<4xi16>
  %factor = memref.load %scale[] : memref<bf16>
  gpu.printf "globals %ld: %d %g\n", %t, %prime, %factor : index, i16, bf16

  // CHECK-DAG: scope 2: 42
  %kept = memref.alloca_scope -> f32 {
    %private = memref.alloca() : memref<4xf32, 5>
    scf.for %round = %c0 to %c2 step %c1 {
      memref.copy %column, %private : !column to memref<4xf32, 5>
    }
    %x = memref.load %private[%t] : memref<4xf32, 5>
    memref.alloca_scope.return %x : f32
  }
  gpu.printf "scope %ld: %g\n", %t, %kept : index, f32

  // CHECK-DAG: heap 2: 42 21 9
  %size = arith.addi %t, %c1 : index
  %small = memref.alloc(%size) : memref<?xf32>
  memref.store %strided, %small[%t] : memref<?xf32>
  %grown = memref.realloc %small(%c8) : memref<?xf32> to memref<?xf32>
  %moved = memref.load %grown[%t] : memref<?xf32>
  memref.dealloc %grown : memref<?xf32>
  %onHeap = memref.alloc() : !sparse
  %onStack = memref.alloca() : !sparse
  memref.store %across, %onHeap[%t, %c1] : !sparse
  memref.store %f9, %onStack[%t, %c1] : !sparse
  %fromHeap = memref.load %onHeap[%t, %c1] : !sparse
  %fromStack = memref.load %onStack[%t, %c1] : !sparse
  memref.dealloc %onHeap : !sparse
  gpu.printf "heap %ld: %g %g %g\n", %t, %moved, %fromHeap, %fromStack : index, f32, f32, f32

  // 1.0 is 0x3f800000.
  // CHECK-DAG: byte 2: 80
  // CHECK-DAG: byte 3: 3f
  %bytes = memref.alloca() {alignment = 4} : memref<8xi8>
  %word = memref.view %bytes[%c0][] : memref<8xi8> to memref<f32>
  memref.store %f1, %word[] : memref<f32>
  %byte = memref.load %bytes[%t] : memref<8xi8>
  gpu.printf "byte %ld: %x\n", %t, %byte : index, i8
  return
}
