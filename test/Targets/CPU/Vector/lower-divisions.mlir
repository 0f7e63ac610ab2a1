// RUN: heddle-opt %s --pass-pipeline='builtin.module(gpu.module(gpu.func(heddle-lower-divisions)))' \
// RUN:   | FileCheck %s

gpu.module @device {
  // A zero divisor takes the scalar path, which reports it.
  // CHECK-LABEL: @by_values
  // CHECK: scf.if
  // CHECK: arith.divsi {{.*}} : i32
  // CHECK: } else {
  // CHECK: arith.divf {{.*}} : vector<32xf64>
  // CHECK: arith.fptosi
  gpu.func @by_values(%x: !llvm.ptr, %y: !llvm.ptr) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %a = llvm.load %x : !llvm.ptr -> vector<32xi32>
    %b = llvm.load %y : !llvm.ptr -> vector<32xi32>
    %q = arith.divsi %a, %b : vector<32xi32>
    llvm.store %q, %x : vector<32xi32>, !llvm.ptr
    gpu.return
  }

  // LLVM multiplies.
  // CHECK-LABEL: @by_a_constant
  // CHECK: arith.divsi {{.*}} : vector<32xi32>
  gpu.func @by_a_constant(%x: !llvm.ptr) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %seven = arith.constant dense<7> : vector<32xi32>
    %a = llvm.load %x : !llvm.ptr -> vector<32xi32>
    %q = arith.divsi %a, %seven : vector<32xi32>
    llvm.store %q, %x : vector<32xi32>, !llvm.ptr
    gpu.return
  }
}
