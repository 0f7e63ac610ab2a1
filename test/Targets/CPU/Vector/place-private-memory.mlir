// RUN: heddle-opt %s %begin-passes heddle-place-private-memory %end-passes | FileCheck %s

gpu.module @device {
  // Element i of all lanes lies together. With no barrier, 32 lanes need room.
  // CHECK-LABEL: @interleaved
  // CHECK-NOT: llvm.alloca
  // CHECK: heddle.block_buffer 512
  // CHECK: heddle.lane
  // CHECK: arith.muli %{{.*}}, %c32
  gpu.func @interleaved(%i: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %own = memref.alloca() : memref<4xf32>
    memref.store %zero, %own[%i] : memref<4xf32>
    %x = memref.load %own[%c1] : memref<4xf32>
    heddle.call "use"(%x) : (f32) -> ()
    gpu.return
  }
}
