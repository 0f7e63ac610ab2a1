// Host memory is registered once, for as long as anything needs it. The driver
// would refuse a range that overlaps another.

// DEFINE: %{run} = %double heddle run --target cuda %s -e
// DEFINE: %{check} = FileCheck %s --implicit-check-not=cuMemHost --check-prefix

func.func private @part(%all: memref<100xi32>, %from: index, %size: index) -> memref<*xi32> {
  %part = memref.subview %all[%from] [%size] [1]
      : memref<100xi32> to memref<?xi32, strided<[1], offset: ?>>
  %any = memref.cast %part : memref<?xi32, strided<[1], offset: ?>> to memref<*xi32>
  return %any : memref<*xi32>
}

func.func private @touch(%buffer: memref<100xi32>) {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %i1, %buffer[%t] : memref<100xi32>
    gpu.terminator
  }
  return
}

// RUN: %{run} overlap | %{check} OVERLAP
func.func @overlap() {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c20 = arith.constant 20 : index
  %c50 = arith.constant 50 : index
  %all = memref.alloc() : memref<100xi32>
  %inner = call @part(%all, %c10, %c20) : (memref<100xi32>, index, index) -> memref<*xi32>
  %outer = call @part(%all, %c0, %c50) : (memref<100xi32>, index, index) -> memref<*xi32>
  %empty = call @part(%all, %c50, %c0) : (memref<100xi32>, index, index) -> memref<*xi32>
  // OVERLAP: cuMemHostRegister_v2 80 2
  gpu.host_register %inner : memref<*xi32>
  gpu.host_register %inner : memref<*xi32>
  gpu.host_register %empty : memref<*xi32>
  // OVERLAP-NEXT: cuMemHostRegister_v2 40 2
  // OVERLAP-NEXT: cuMemHostRegister_v2 80 2
  gpu.host_register %outer : memref<*xi32>
  gpu.host_unregister %inner : memref<*xi32>
  // OVERLAP: cuMemHostUnregister h2
  // OVERLAP-NEXT: cuMemHostUnregister h3
  gpu.host_unregister %outer : memref<*xi32>
  // OVERLAP-NEXT: held
  gpu.printf "held\n"
  // OVERLAP-NEXT: cuMemHostUnregister h1
  gpu.host_unregister %inner : memref<*xi32>
  return
}

// RUN: %{run} unregistered | %{check} UNREGISTERED
func.func @unregistered() {
  %all = memref.alloc() : memref<100xi32>
  // UNREGISTERED: cuMemHostRegister_v2 400 2
  // UNREGISTERED-NEXT: cuLaunchKernelEx {{.*}} h1
  // UNREGISTERED-NEXT: cuStreamSynchronize
  // UNREGISTERED-NEXT: cuLaunchKernelEx {{.*}} h1
  // UNREGISTERED-NEXT: cuStreamSynchronize
  call @touch(%all) : (memref<100xi32>) -> ()
  call @touch(%all) : (memref<100xi32>) -> ()
  // UNREGISTERED-NEXT: cuMemHostUnregister h1
  memref.dealloc %all : memref<100xi32>
  return
}

// The end of a stack buffer's life is not seen, so it is held for one launch.
// RUN: %{run} stack | %{check} STACK
func.func @stack() {
  %all = memref.alloca() : memref<100xi32>
  // STACK: cuMemHostRegister_v2 400 2
  // STACK-NEXT: cuLaunchKernelEx
  // STACK-NEXT: cuStreamSynchronize
  // STACK-NEXT: cuMemHostUnregister h1
  call @touch(%all) : (memref<100xi32>) -> ()
  return
}

// RUN: %{run} freed | %{check} FREED
func.func @freed() {
  %all = memref.alloc() : memref<100xi32>
  %any = memref.cast %all : memref<100xi32> to memref<*xi32>
  // FREED: cuMemHostRegister_v2 400 2
  gpu.host_register %any : memref<*xi32>
  // FREED: cuMemHostUnregister h1
  memref.dealloc %all : memref<100xi32>
  return
}
