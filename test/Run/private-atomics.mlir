// An atomic may be on a thread's own memory, even if only the run can tell.
// RUN: %check-targets
// NOT-ON: vulkan (a pointer to either kind of memory)

// CHECK-DAG: 0: 5 1
// CHECK-DAG: 1: 6 1
// CHECK: 5
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i1 = arith.constant 1 : i32
  %i5 = arith.constant 5 : i32
  %outer = memref.alloc() : memref<2xi32>
  linalg.fill ins(%i1 : i32) outs(%outer : memref<2xi32>)
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<2xi32>
    memref.store %i1, %own[%t] : memref<2xi32>
    %first = arith.cmpi eq, %t, %c0 : index
    %either = arith.select %first, %outer, %own : memref<2xi32>
    %a = memref.atomic_rmw muli %i5, %either[%t] : (i32, memref<2xi32>) -> i32
    %n = arith.index_cast %t : index to i32
    %c = memref.atomic_rmw addi %n, %own[%t] : (i32, memref<2xi32>) -> i32
    %x = memref.load %either[%t] : memref<2xi32>
    gpu.printf "%d: %d %d\n", %n, %x, %a : i32, i32, i32
    gpu.terminator
  }
  %kept = memref.load %outer[%c0] : memref<2xi32>
  gpu.printf "%d\n", %kept : i32
  return
}
