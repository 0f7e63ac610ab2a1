// A warp's barrier and a named barrier order memory, also for the checker.
// RUN: heddle check %s | FileCheck %s
// RUN: %check-gpu
// RUN: sed '/^ *nvvm.bar.warp.sync/d' %s | not heddle check - 2>&1 | grep 'error: data-race'
// RUN: sed '/^ *nvvm.barrier id/d' %s | not heddle check - 2>&1 | grep 'error: data-race'

// CHECK: 33 1
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
      workgroup(%first : memref<64xi32, 3>, %second : memref<64xi32, 3>) {
    %all = arith.constant -1 : i32
    %i3 = arith.constant 3 : i32
    %i64 = arith.constant 64 : i32
    %own = nvvm.read.ptx.sreg.tid.x : i32
    memref.store %own, %first[%t] : memref<64xi32, 3>
    nvvm.bar.warp.sync %all : i32
    %neighbour = arith.xori %t, %c1 : index
    %x = memref.load %first[%neighbour] : memref<64xi32, 3>
    memref.store %x, %second[%t] : memref<64xi32, 3>
    nvvm.barrier id = %i3 number_of_threads = %i64
    %opposite = arith.xori %t, %c32 : index
    %y = memref.load %second[%opposite] : memref<64xi32, 3>
    %prints = arith.cmpi eq, %t, %c0 : index
    scf.if %prints {
      gpu.printf "%d %d\n", %y, %x : i32, i32
    }
    gpu.terminator
  }
  return
}
