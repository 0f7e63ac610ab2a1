// Copies and fills give the CPU's results, in few calls of the driver.

// RUN: %double heddle run --target cuda %s | FileCheck %s --check-prefixes=CHECK,CALLS
// RUN: %double CUDA_DOUBLE_ATTRIBUTE_115=0 heddle run --target cuda %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,UNPOOLED
// RUN: %hip-double heddle run --target hip %s | FileCheck %s
// RUN: %check-targets

func.func private @show(%device: memref<32xi8>) {
  %host = memref.alloc() : memref<32xi8>
  gpu.memcpy %host, %device : memref<32xi8>, memref<32xi8>
  affine.for %i = 0 to 32 {
    %byte = affine.load %host[%i] : memref<32xi8>
    gpu.printf "%hhx", %byte : i8
  }
  gpu.printf "\n"
  memref.dealloc %host : memref<32xi8>
  return
}

memref.global "private" constant @numbers : memref<4x8xi8> = dense<[
    [0, 1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14, 15],
    [1, 1, 2, 2, 3, 3, 4, 4], [5, 5, 6, 6, 7, 7, 8, 8]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  // CALLS: cuMemAllocAsync 32 s1
  // UNPOOLED: cuMemAlloc_v2 32
  %bytes = gpu.alloc() : memref<32xi8>

  // CALLS: cuMemsetD8Async d1 7 32 s1
  // CHECK: 77777777777777777777777777777777
  %i8 = arith.constant 7 : i8
  gpu.memset %bytes, %i8 : memref<32xi8>, i8
  call @show(%bytes) : (memref<32xi8>) -> ()

  // CALLS: cuMemsetD16Async d1 513 16 s1
  // CHECK: 12121212121212121212121212121212
  %halves = memref.view %bytes[%c0][] : memref<32xi8> to memref<16xi16>
  %i16 = arith.constant 0x0201 : i16
  gpu.memset %halves, %i16 : memref<16xi16>, i16
  call @show(%bytes) : (memref<32xi8>) -> ()

  // The driver fills 32 bits at most, so copies double the first element.
  // CALLS: cuMemsetD32Async d1 {{[0-9]+}} 1 s1
  // CALLS-NEXT: cuMemsetD32Async d1+4 {{[0-9]+}} 1 s1
  // CALLS-NEXT: cuMemcpyAsync d1+8 d1 8 s1
  // CALLS-NEXT: cuMemcpyAsync d1+16 d1 16 s1
  // CHECK: 12345678123456781234567812345678
  %longs = memref.view %bytes[%c0][] : memref<32xi8> to memref<4xi64>
  %i64 = arith.constant 0x0807060504030201 : i64
  gpu.memset %longs, %i64 : memref<4xi64>, i64
  call @show(%bytes) : (memref<32xi8>) -> ()

  // CALLS: cuMemsetD32Async d1 0 8 s1
  // CHECK: 00000000000000000000000000000000
  %zero = arith.constant 0 : i64
  gpu.memset %longs, %zero : memref<4xi64>, i64
  call @show(%bytes) : (memref<32xi8>) -> ()

  %numbers = memref.get_global @numbers : memref<4x8xi8>
  %source = gpu.alloc() : memref<4x8xi8>
  gpu.memcpy %source, %numbers : memref<4x8xi8>, memref<4x8xi8>
  %grid = memref.view %bytes[%c0][] : memref<32xi8> to memref<4x8xi8>

  // CALLS: cuMemcpy2DAsync_v2 d1+9 8 d2+4 8 3 2 s1
  // CHECK: 00000000045600000cde000000000000
  %from = memref.subview %source[0, 4] [2, 3] [1, 1]
      : memref<4x8xi8> to memref<2x3xi8, strided<[8, 1], offset: 4>>
  %to = memref.subview %grid[1, 1] [2, 3] [1, 1]
      : memref<4x8xi8> to memref<2x3xi8, strided<[8, 1], offset: 9>>
  gpu.memcpy %to, %from
      : memref<2x3xi8, strided<[8, 1], offset: 9>>, memref<2x3xi8, strided<[8, 1], offset: 4>>
  call @show(%bytes) : (memref<32xi8>) -> ()

  // The host gathers its own strided data.
  // CALLS: cuMemcpyAsync d1 pageable 32 s1
  // CHECK: 081519152a263b264c375d376e487f48
  %turned = memref.transpose %numbers (i, j) -> (j, i)
      : memref<4x8xi8> to memref<8x4xi8, strided<[1, 8]>>
  %tall = memref.view %bytes[%c0][] : memref<32xi8> to memref<8x4xi8>
  gpu.memcpy %tall, %turned : memref<8x4xi8>, memref<8x4xi8, strided<[1, 8]>>
  call @show(%bytes) : (memref<32xi8>) -> ()

  // CALLS: cuMemFreeAsync d1 s1
  // UNPOOLED: cuMemFree_v2 d1
  gpu.dealloc %bytes : memref<32xi8>
  return
}
