// The blocks of a cluster meet at a barrier, and read each other's shared memory.
// RUN: env HEDDLE_THREADS=1 heddle run %s | FileCheck %s
// RUN: %check-gpu

// CHECK-DAG: block 0 has 1
// CHECK-DAG: block 1 has 0
// CHECK-DAG: block 2 has 3
// CHECK-DAG: block 3 has 2
module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @swap() workgroup(%cell : memref<1xi32, 3>) kernel {
      %c0 = arith.constant 0 : index
      %i1 = arith.constant 1 : i32
      %block = nvvm.read.ptx.sreg.ctaid.x : i32
      memref.store %block, %cell[%c0] : memref<1xi32, 3>
      nvvm.cluster.arrive
      nvvm.cluster.wait

      %rank = nvvm.read.ptx.sreg.cluster.ctarank : i32
      %partner = arith.xori %rank, %i1 : i32
      %index = memref.extract_aligned_pointer_as_index %cell : memref<1xi32, 3> -> index
      %bits = arith.index_cast %index : index to i64
      %own = llvm.inttoptr %bits : i64 to !llvm.ptr<3>
      %theirs = nvvm.mapa %own, %partner : !llvm.ptr<3> -> !llvm.ptr<7>
      %x = llvm.load %theirs : !llvm.ptr<7> -> i32
      gpu.printf "block %d has %d\n", %block, %x : i32, i32
      nvvm.cluster.arrive
      nvvm.cluster.wait
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    gpu.launch_func @device::@swap clusters in (%c2, %c1, %c1)
        blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}
