// RUN: heddle-opt %s %begin-passes heddle-split-at-barriers,heddle-map-threads,heddle-simplify,heddle-vectorize-lanes %end-passes \
// RUN:   | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @consecutive
  // CHECK: %[[X:.*]] = llvm.load {{.*}} -> vector<32xf32>
  // CHECK: llvm.store %[[X]]
  gpu.func @consecutive(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %x = memref.load %in[%tx] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @uniform
  // CHECK: %[[X:.*]] = llvm.load {{.*}} -> f32
  // CHECK: vector.broadcast %[[X]]
  gpu.func @uniform(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %bx = gpu.block_id x
    %x = memref.load %in[%bx] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @pattern
  // CHECK-NOT: gather
  // CHECK: vector.shuffle {{.*}} [1, 0, 3, 2,
  // CHECK-NOT: gather
  gpu.func @pattern(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %i = arith.xori %tx, %c1 : index
    %x = memref.load %in[%i] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // Together they use every element, so neither needs a mask.
  // CHECK-LABEL: @pairs
  // CHECK-NOT: masked
  // CHECK: vector.shuffle
  // CHECK-NOT: masked
  // CHECK: arith.addf
  gpu.func @pairs(%in: memref<?xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %tx = gpu.thread_id x upper_bound 64
    %even = arith.muli %tx, %c2 : index
    %odd = arith.addi %even, %c1 : index
    %x = memref.load %in[%even] : memref<?xf32>
    %y = memref.load %in[%odd] : memref<?xf32>
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // A test finds the groups in which no lane wraps.
  // CHECK-LABEL: @wrapped
  // CHECK: scf.if
  // CHECK-NEXT: llvm.load {{.*}} -> vector<32xf32>
  // CHECK: } else {
  // CHECK: llvm.intr.masked.gather
  gpu.func @wrapped(%in: memref<?xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %i = arith.remui %tx, %n : index
    %x = memref.load %in[%i] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @clamped
  // CHECK: llvm.load {{.*}} -> vector<32xf32>
  gpu.func @clamped(%in: memref<?xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c99 = arith.constant 99 : index
    %tx = gpu.thread_id x upper_bound 64
    %moved = arith.addi %tx, %n : index
    %over = arith.cmpi ugt, %moved, %c99 : index
    %i = arith.select %over, %n, %moved : index
    %x = memref.load %in[%i] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @indirect
  // CHECK-NOT: scf.if
  // CHECK: llvm.intr.masked.gather
  gpu.func @indirect(%in: memref<?xf32>, %out: memref<?xf32>, %indices: memref<?xindex>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %i = memref.load %indices[%tx] : memref<?xindex>
    %x = memref.load %in[%i] : memref<?xf32>
    memref.store %x, %out[%tx] : memref<?xf32>
    gpu.return
  }
}
