// RUN: heddle-opt %s %begin-passes heddle-prefetch-rows %end-passes | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @tall_tile
  // CHECK: arith.addi %block_id_x, %c1
  // CHECK: llvm.intr.prefetch
  gpu.func @tall_tile(%in: memref<?x512xf32>) kernel
      attributes {heddle.block_size = array<i32: 32, 32, 1>} {
    %c32 = arith.constant 32 : index
    %tx = gpu.thread_id x upper_bound 32
    %ty = gpu.thread_id y upper_bound 32
    %bx = gpu.block_id x
    %first = arith.muli %bx, %c32 : index
    %x = arith.addi %first, %tx : index
    %value = memref.load %in[%ty, %x] : memref<?x512xf32>
    heddle.call "use"(%value) : (f32) -> ()
    gpu.return
  }

  // CHECK-LABEL: @tiles_in_a_loop
  // CHECK: scf.for %[[FIRST:.*]] = %c0
  // CHECK: arith.addi %[[FIRST]], %c16
  // CHECK: llvm.intr.prefetch
  gpu.func @tiles_in_a_loop(%in: memref<?x512xf32>) kernel
      attributes {heddle.block_size = array<i32: 16, 16, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c512 = arith.constant 512 : index
    %tx = gpu.thread_id x upper_bound 16
    %ty = gpu.thread_id y upper_bound 16
    scf.for %first = %c0 to %c512 step %c16 {
      %x = arith.addi %first, %tx : index
      %value = memref.load %in[%ty, %x] : memref<?x512xf32>
      heddle.call "use"(%value) : (f32) -> ()
      gpu.barrier
    }
    gpu.return
  }

  // The hardware follows these by itself.
  // CHECK-LABEL: @few_rows
  // CHECK-NOT: llvm.intr.prefetch
  gpu.func @few_rows(%in: memref<?x512xf32>) kernel
      attributes {heddle.block_size = array<i32: 32, 4, 1>} {
    %c32 = arith.constant 32 : index
    %tx = gpu.thread_id x upper_bound 32
    %ty = gpu.thread_id y upper_bound 4
    %bx = gpu.block_id x
    %first = arith.muli %bx, %c32 : index
    %x = arith.addi %first, %tx : index
    %value = memref.load %in[%ty, %x] : memref<?x512xf32>
    heddle.call "use"(%value) : (f32) -> ()
    gpu.return
  }
}
