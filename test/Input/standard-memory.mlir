// The memref and tensor ops of the old standard dialect.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

// CHECK: memref.global "private" constant @table
global_memref "private" constant @table : memref<2xi32> = dense<[3, 4]>

func @memrefs(%n: index, %f: f32, %shape: memref<1xindex>) {
  // CHECK: = memref.alloc(%n)
  %m = alloc(%n) : memref<?xf32>
  // CHECK: = memref.alloca()
  %tag = alloca() : memref<1xi32>
  // CHECK: = memref.alloc(%n) {alignment = 16} : memref<?xi8>
  %bytes = "std.alloc"(%n) {alignment = 16} : (index) -> memref<?xi8>
  // CHECK: = memref.alloca() : memref<4xf32, 1>
  %fast = "std.alloca"() : () -> memref<4xf32, 1>
  // CHECK: = "memref.alloc"(%n) {operandSegmentSizes = array<i32: 1, 0>}
  %counted = "std.alloc"(%n) {operand_segment_sizes = dense<[1, 0]> : vector<2xi32>} : (index) -> memref<?xf32>
  // CHECK: {operandSegmentSizes = array<i32: 0, 0>}
  %none = "memref.alloc"() {operand_segment_sizes = dense<0> : vector<2xi32>} : () -> memref<f32>
  // CHECK: %array = "memref.alloc"() {operandSegmentSizes = array<i32: 0, 0>}
  %array = "memref.alloc"() {operand_segment_sizes = array<i32: 0, 0>} : () -> memref<f32>
  // CHECK: = memref.get_global @table
  %g = get_global_memref @table : memref<2xi32>
  // CHECK: = memref.load %m[%n]
  %v = load %m[%n] : memref<?xf32>
  // CHECK: memref.store %v, %m[%n]
  store %v, %m[%n] : memref<?xf32>
  // CHECK: memref.prefetch %m[%n]
  prefetch %m[%n], read, locality<3>, data : memref<?xf32>
  // CHECK: memref.assume_alignment %m, 16
  assume_alignment %m, 16 : memref<?xf32>
  // CHECK: memref.dma_start %m[%n]
  dma_start %m[%n], %fast[%n], %n, %tag[%n] : memref<?xf32>, memref<4xf32, 1>, memref<1xi32>
  // CHECK: memref.dma_wait %tag[%n]
  dma_wait %tag[%n], %n : memref<1xi32>

  // CHECK: [[ZERO:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: %d0 = memref.dim %m, [[ZERO]] : memref<?xf32>
  %d0 = dim %m, 0 : memref<?xf32>
  // CHECK: [[ZERO:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: %d1 = memref.dim %m, [[ZERO]] : memref<?xf32>
  %d1 = "std.dim"(%m) {index = 0 : index} : (memref<?xf32>) -> index
  // CHECK: = memref.cast %m
  %u = memref_cast %m : memref<?xf32> to memref<*xf32>
  // CHECK: = memref.rank %u
  %r = rank %u : memref<*xf32>
  // CHECK: = memref.reshape %u(%shape)
  %flat = memref_reshape %u(%shape) : (memref<*xf32>, memref<1xindex>) -> memref<?xf32>
  // CHECK: = memref.view %bytes[%n][]
  %v0 = view %bytes[%n][] : memref<?xi8> to memref<2xf32>
  // CHECK: [[ZERO:%.+]] = arith.constant 0 : index
  // CHECK-NEXT: %v1 = memref.view %bytes{{.}}[[ZERO]]][%n]
  %v1 = std.view %bytes[][%n] : memref<?xi8> to memref<?xf32>
  // CHECK: = bufferization.clone %m
  %copy = memref.clone %m : memref<?xf32> to memref<?xf32>

  // CHECK: = memref.atomic_rmw addf %f
  %a0 = atomic_rmw "addf" %f, %m[%n] : (f32, memref<?xf32>) -> f32
  // CHECK: = memref.atomic_rmw maximumf %f
  %a1 = atomic_rmw "maxf" %f, %m[%n] : (f32, memref<?xf32>) -> f32
  // CHECK: = memref.atomic_rmw minimumf %f
  %a2 = memref.atomic_rmw minf %f, %m[%n] : (f32, memref<?xf32>) -> f32
  // CHECK: = memref.generic_atomic_rmw %m[%n]
  %a3 = generic_atomic_rmw %m[%n] : memref<?xf32> {
  ^bb0(%old: f32):
    // CHECK: memref.atomic_yield %old
    atomic_yield %old : f32
  }
  // CHECK: memref.dealloc %m
  dealloc %m : memref<?xf32>
  return
}

func @tensors(%m: memref<4xf32>, %i: index, %f: f32) {
  // CHECK: = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %t = tensor_load %m : memref<4xf32>
  // CHECK: = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %t1 = memref.tensor_load %m : memref<4xf32>
  // CHECK: = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %b0 = tensor_to_memref %t : memref<4xf32>
  // CHECK: = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %b1 = memref.buffer_cast %t : memref<4xf32>
  // CHECK: = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  %b2 = bufferization.to_memref %t read_only : memref<4xf32>
  // CHECK: bufferization.materialize_in_destination %t in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  tensor_store %t, %m : memref<4xf32>
  // CHECK: = tensor.extract %t[%i]
  %e = extract_element %t[%i] : tensor<4xf32>
  // CHECK: = tensor.cast %t
  %u = tensor_cast %t : tensor<4xf32> to tensor<*xf32>
  // CHECK: = tensor.dim %t, %i
  %d = dim %t, %i : tensor<4xf32>
  // CHECK: = tensor.rank %u
  %r = rank %u : tensor<*xf32>
  // CHECK: = tensor.splat %f
  %s = splat %f : tensor<4xf32>
  // CHECK: = tensor.from_elements %f, %e
  %pair = tensor_from_elements %f, %e : tensor<2xf32>
  // CHECK: = tensor.extract_slice %t[0]
  %low = subtensor %t[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  // CHECK: = tensor.insert_slice %low into %t[2]
  %all = subtensor_insert %low into %t[2] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return
}
