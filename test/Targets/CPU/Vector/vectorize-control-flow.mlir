// RUN: heddle-opt %s %begin-passes heddle-split-at-barriers,heddle-map-threads,heddle-simplify,heddle-vectorize-lanes %end-passes \
// RUN:   | FileCheck %s

gpu.module @device {
  // A scalar test picks the path without a mask.
  // CHECK-LABEL: @bounds_check
  // CHECK: scf.if
  // CHECK-NOT: vector<32xi1>
  // CHECK: llvm.store {{.*}} vector<32xf32>
  // CHECK: } else {
  // CHECK: llvm.intr.masked.store
  gpu.func @bounds_check(%out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %inside = arith.cmpi ult, %tx, %n : index
    scf.if %inside {
      memref.store %zero, %out[%tx] : memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @uniform_loop
  // CHECK: scf.for {{.*}} to %arg2 {{.*}} -> (vector<32xf32>)
  // CHECK-NOT: masked
  gpu.func @uniform_loop(%in: memref<?x512xf32>, %out: memref<?xf32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%k, %tx] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: @divergent_loop
  // CHECK: scf.while {{.*}}vector<32xi1>
  // CHECK: llvm.intr.masked.load
  gpu.func @divergent_loop(%ends: memref<?xindex>, %in: memref<?x512xf32>, %out: memref<?xf32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tx = gpu.thread_id x upper_bound 64
    %zero = arith.constant 0.0 : f32
    %n = memref.load %ends[%tx] : memref<?xindex>
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %in[%k, %tx] : memref<?x512xf32>
      %next = arith.addf %partial, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%tx] : memref<?xf32>
    gpu.return
  }

  // Upstream calls a remainder pure, but an idle lane must not divide by zero.
  // CHECK-LABEL: @idle_divisors
  // CHECK: %[[SAFE:.*]] = arith.select {{.*}} : vector<32xi1>, vector<32xi32>
  // CHECK-NEXT: arith.remsi %{{.*}}, %[[SAFE]]
  gpu.func @idle_divisors(%numbers: memref<?xi32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %tx = gpu.thread_id x upper_bound 64
    %none = arith.constant 0 : i32
    %big = arith.constant 1000 : i32
    %x = memref.load %numbers[%tx] : memref<?xi32>
    %divides = arith.cmpi ne, %x, %none : i32
    %y = scf.if %divides -> i32 {
      %rest = arith.remsi %big, %x : i32
      scf.yield %rest : i32
    } else {
      scf.yield %big : i32
    }
    memref.store %y, %numbers[%tx] : memref<?xi32>
    gpu.return
  }
}
