// A loop may call a function that only computes, whose own loops then stay as
// they are. So do those of a function that a kernel calls.
// RUN: %check-offload
// RUN: heddle-opt %s --heddle-offload | grep -c 'gpu.launch blocks' | grep -x 3

func.func private @triangle(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %c0) -> index {
    %next = arith.addi %so_far, %i : index
    scf.yield %next : index
  }
  return %sum : index
}

func.func private @clear(%a: memref<100xindex>) {
  affine.for %i = 0 to 50 {
    affine.store %i, %a[%i] : memref<100xindex>
  }
  return
}

// CHECK: 9 4851 3
func.func @main() {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c99 = arith.constant 99 : index
  %a = memref.alloc() : memref<100xindex>
  affine.for %i = 0 to 100 {
    %x = func.call @triangle(%i) : (index) -> index
    affine.store %x, %a[%i] : memref<100xindex>
  }
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @clear(%a) : (memref<100xindex>) -> ()
    gpu.terminator
  }

  // Integer atomics of one kind may come in any order.
  %i1 = arith.constant 1 : i32
  %c40 = arith.constant 40 : index
  %counts = memref.get_global @counts : memref<40xi32>
  affine.for %i = 0 to 100 {
    %bin = arith.remui %i, %c40 : index
    %old = memref.atomic_rmw addi %i1, %counts[%bin] : (i32, memref<40xi32>) -> i32
  }
  %x = memref.load %a[%c9] : memref<100xindex>
  %y = memref.load %a[%c99] : memref<100xindex>
  %z = memref.load %counts[%c9] : memref<40xi32>
  gpu.printf "%ld %ld %d\n", %x, %y, %z : index, index, i32
  return
}

memref.global "private" @counts : memref<40xi32> = dense<0>
