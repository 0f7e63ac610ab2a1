// What SPIR-V has no pointer for, on a device with all features and on a plain one.

// REQUIRES: vulkan
// RUN: heddle run --target cpu %s | FileCheck %s
// RUN: heddle run --target vulkan %s | FileCheck %s
// RUN: env HEDDLE_VULKAN_TRAITS=no-externalMemoryHost,no-subgroupArithmetic,push=128 \
// RUN:   heddle run --target vulkan %s | FileCheck %s

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

memref.global "private" constant @table : memref<3xi16> = dense<[300, -2, 7]>
memref.global "private" constant @large : memref<1000xi32> = dense<5>

// Views of one buffer with several types, one of them atomic.
func.func @views() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %size = arith.constant 16 : i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %size {
    %all = gpu.dynamic_shared_memory : !bytes
    %words = memref.view %all[%c0][] : !bytes to memref<4xi32, #gpu.address_space<workgroup>>
    %longs = memref.view %all[%c8][] : !bytes to memref<1xi64, #gpu.address_space<workgroup>>
    %byte = arith.index_cast %t : index to i8
    memref.store %byte, %all[%t] : !bytes
    gpu.barrier
    %one = arith.constant 1 : i32
    %step = arith.constant 2 : i8
    %0 = memref.atomic_rmw addi %one, %words[%c0] : (i32, memref<4xi32, #gpu.address_space<workgroup>>) -> i32
    %1 = memref.atomic_rmw addi %step, %all[%c8] : (i8, !bytes) -> i8
    gpu.barrier
    %first = arith.cmpi eq, %t, %c0 : index
    scf.if %first {
      %word = memref.load %words[%c0] : memref<4xi32, #gpu.address_space<workgroup>>
      %long = memref.load %longs[%c0] : memref<1xi64, #gpu.address_space<workgroup>>
      %length = memref.dim %all, %c0 : !bytes
      // CHECK: views 3020110 f0e0d0c0b0a0928 16
      gpu.printf "views %x %lx %d\n", %word, %long, %length : i32, i64, index
    }
    gpu.terminator
  }
  return
}

// A private buffer or a constant, picked at run time.
func.func @tables() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<3xi16>
    %table = memref.get_global @table : memref<3xi16>
    %large = memref.get_global @large : memref<1000xi32>
    %n = arith.index_cast %t : index to i16
    memref.store %n, %own[%t] : memref<3xi16>
    %isLast = arith.cmpi eq, %t, %c2 : index
    %either = arith.select %isLast, %own, %table : memref<3xi16>
    %x = memref.load %either[%t] : memref<3xi16>
    %y = memref.load %large[%t] : memref<1000xi32>
    // CHECK-NEXT: tables 300 5
    // CHECK-NEXT: tables -2 5
    // CHECK-NEXT: tables 2 5
    gpu.printf "tables %d %d\n", %x, %y : i16, i32
    gpu.terminator
  }
  return
}

// More arguments than push constants hold, which all are the same memory, and more blocks than
// one dispatch takes.
func.func @many(%w: !any, %x: !any, %y: !any, %z: !any) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c70000 = arith.constant 70000 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c70000, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %number = arith.index_cast %b : index to i32
    %blocks = arith.index_cast %gx : index to i32
    %one = arith.constant 1 : i32
    %0 = memref.atomic_rmw addi %one, %w[%c0, %c0] : (i32, !any) -> i32
    %1 = memref.atomic_rmw maxs %number, %x[%c0, %c1] : (i32, !any) -> i32
    %2 = memref.atomic_rmw addi %one, %y[%c0, %c0] : (i32, !any) -> i32
    %3 = memref.atomic_rmw maxs %blocks, %z[%c1, %c1] : (i32, !any) -> i32
    gpu.terminator
  }
  return
}

// The address is one that all threads agree on, in a branch that none takes.
func.func @untaken(%data: !any) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %count = memref.load %data[%c0, %c0] : !any
    %small = arith.index_cast %count : i32 to index
    %huge = arith.muli %small, %small : index
    scf.for %i = %t to %c8 step %c1 {
      %fits = arith.cmpi ult, %huge, %c8 : index
      %x = scf.if %fits -> i32 {
        %loaded = memref.load %data[%huge, %c0] : !any
        scf.yield %loaded : i32
      } else {
        scf.yield %count : i32
      }
      %0 = memref.atomic_rmw maxs %x, %data[%c1, %c0] : (i32, !any) -> i32
    }
    gpu.terminator
  }
  return
}

func.func private @printMemrefI32(memref<*xi32>)

func.func @main() {
  call @views() : () -> ()
  call @tables() : () -> ()
  %data = memref.alloc() : memref<2x2xi32>
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%data : memref<2x2xi32>)
  %view = memref.cast %data : memref<2x2xi32> to !any
  call @many(%view, %view, %view, %view) : (!any, !any, !any, !any) -> ()
  call @untaken(%view) : (!any) -> ()
  // CHECK: [140000, 69999]
  // CHECK-NEXT: [140000, 70000]
  %shown = memref.cast %data : memref<2x2xi32> to memref<*xi32>
  call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
  memref.dealloc %data : memref<2x2xi32>
  return
}
