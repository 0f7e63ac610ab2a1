// RUN: heddle-opt %s --heddle-nvvm=arch=sm_90 --canonicalize --cse | FileCheck %s

gpu.module @device {
  // CHECK-LABEL: @whole
  // CHECK-DAG: %[[ALL:.*]] = llvm.mlir.constant(-1 : i32)
  // CHECK-DAG: %[[ZERO:.*]] = llvm.mlir.constant(0 : i32)
  // CHECK-NOT: nvvm.vote
  // CHECK: nvvm.shfl.sync up %[[ALL]], %{{.*}}, %{{.*}}, %[[ZERO]]
  gpu.func @whole(%out: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i1 = arith.constant 1 : i32
    %i32 = arith.constant 32 : i32
    %t = gpu.thread_id x
    %x = memref.load %out[%t] : memref<64xi32>
    %y, %valid = gpu.shuffle up %x, %i1, %i32 : i32
    memref.store %y, %out[%t] : memref<64xi32>
    gpu.return
  }

  // An instruction names exactly the lanes that run it.
  // CHECK-LABEL: @parted
  // CHECK: %[[LANES:.*]] = nvvm.vote.sync ballot
  // CHECK: nvvm.redux.sync add %{{.*}}, %[[LANES]]
  gpu.func @parted(%out: memref<64xi32>, %n: index) kernel {
    %t = gpu.thread_id x
    %inside = arith.cmpi ult, %t, %n : index
    scf.if %inside {
      %x = memref.load %out[%t] : memref<64xi32>
      %y = gpu.subgroup_reduce add %x : (i32) -> i32
      memref.store %y, %out[%t] : memref<64xi32>
    }
    gpu.return
  }
}
