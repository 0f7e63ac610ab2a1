// Data goes to a GPU and back only when the other side has changed it.
// RUN: %check-offload
// RUN: %double heddle run --target cuda --offload %s \
// RUN:   | FileCheck %s --check-prefix=CALLS --implicit-check-not=cuMemcpy --implicit-check-not=cuMemHost

!row = memref<100xi32>

func.func private @step(%from: !row, %to: !row) {
  affine.for %i = 0 to 100 {
    %x = affine.load %from[%i] : !row
    %y = affine.load %from[99 - %i] : !row
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %to[%i] : !row
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %i1 = arith.constant 1 : i32
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  linalg.fill ins(%i1 : i32) outs(%a : !row)
  // CALLS-COUNT-11: cuLaunchKernelEx
  affine.for %time = 0 to 5 {
    func.call @step(%a, %b) : (!row, !row) -> ()
    func.call @step(%b, %a) : (!row, !row) -> ()
  }

  // CALLS: cuMemcpyAsync pageable d1 400
  // CHECK: 1024
  %x = memref.load %a[%c0] : !row
  vector.print %x : i32

  // CALLS: cuLaunchKernelEx
  call @step(%a, %b) : (!row, !row) -> ()

  // CALLS: cuMemcpyAsync d1 pageable 400
  // CALLS: cuLaunchKernelEx
  // CALLS: cuMemcpyAsync pageable d2 400
  // CHECK-NEXT: 1025
  memref.store %i1, %a[%c0] : !row
  call @step(%a, %b) : (!row, !row) -> ()
  %y = memref.load %b[%c0] : !row
  vector.print %y : i32

  // CALLS: cuMemFreeAsync d1
  memref.dealloc %a : !row
  return
}
