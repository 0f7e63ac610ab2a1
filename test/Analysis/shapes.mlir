// RUN: heddle-opt %s --pass-pipeline='builtin.module(gpu.module(gpu.func(heddle-print-shapes)))' \
// RUN:   | FileCheck %s

gpu.module @device {
  gpu.func @k(%n: index, %base: !llvm.ptr) kernel {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    heddle.lanes 4 {
    ^lanes(%lane: index):
      // CHECK: shape = "uniform"
      %uniform = arith.muli %n, %c4 : index
      // CHECK: shape = "base + [0, 1, 2, 3]"
      %consecutive = arith.addi %uniform, %lane : index
      // CHECK: shape = "constant [0, 4, 8, 12]"
      %strided = arith.muli %lane, %c4 : index
      // CHECK: shape = "base + [0, -1, 2, 1]"
      %swapped = arith.xori %consecutive, %c1 : index
      // CHECK: shape = "guessed uniform"
      %inside = arith.cmpi ult, %consecutive, %n : index
      // CHECK: shape = "guessed base + [0, 1, 2, 3]"
      %wrapped = arith.remui %consecutive, %n : index
      // CHECK: shape = "varying"
      %product = arith.muli %lane, %n : index
      // CHECK: shape = "base + [0, 1, 2, 3]"
      %offset = arith.index_cast %consecutive : index to i64
      // CHECK: shape = "base + [0, 4, 8, 12]"
      %address = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, f32
      // CHECK: shape = "varying"
      %loaded = llvm.load %address : !llvm.ptr -> f32
    }
    gpu.return
  }
}
