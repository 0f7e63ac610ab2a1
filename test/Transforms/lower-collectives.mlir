// DEFINE: %{check} = FileCheck %s --implicit-check-not=all_reduce --implicit-check-not=gpu.barrier
// RUN: heddle-opt %s --heddle-lower-collectives | %{check} --check-prefixes=CHECK,PLAIN
// RUN: heddle-opt %s --heddle-lower-collectives=native-integers \
// RUN:   | %{check} --check-prefixes=CHECK,NATIVE
// RUN: heddle-opt %s --heddle-lower-collectives=subgroup-size=64 | FileCheck %s --check-prefix=WIDE
// RUN: %fails heddle-opt %s --heddle-lower-collectives=subgroup-size=48 | grep 'power of two'

gpu.module @device {
  // CHECK-LABEL: @one_subgroup
  // CHECK-NOT: workgroup
  // CHECK-COUNT-5: gpu.shuffle xor
  // CHECK-NOT: gpu.shuffle
  gpu.func @one_subgroup(%cell: memref<f32>) kernel
      attributes {heddle.block_size = array<i32: 32, 1, 1>} {
    %x = memref.load %cell[] : memref<f32>
    %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32
    memref.store %sum, %cell[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: @two_subgroups
  // CHECK-SAME: workgroup(%{{.*}} : memref<1x2xi32
  // PLAIN-COUNT-5: gpu.shuffle xor
  // NATIVE: gpu.subgroup_reduce add
  // CHECK: gpu.barrier
  // CHECK-COUNT-2: memref.load
  // CHECK-NOT: gpu.shuffle
  // WIDE-LABEL: @two_subgroups
  // WIDE-COUNT-6: gpu.shuffle xor
  // WIDE-NOT: gpu.barrier
  // WIDE-LABEL: @float_maximum
  gpu.func @two_subgroups(%cell: memref<i32>) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %x = memref.load %cell[] : memref<i32>
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    memref.store %sum, %cell[] : memref<i32>
    gpu.return
  }

  // Floats can be compared as integers.
  // CHECK-LABEL: @float_maximum
  // NATIVE: gpu.subgroup_reduce maxsi
  // PLAIN: arith.maximumf
  gpu.func @float_maximum(%cell: memref<f32>) kernel
      attributes {heddle.block_size = array<i32: 32, 1, 1>} {
    %x = memref.load %cell[] : memref<f32>
    %sum = gpu.all_reduce maximumf %x uniform {} : (f32) -> f32
    memref.store %sum, %cell[] : memref<f32>
    gpu.return
  }

  // Rounds take turns between two rows, so one barrier is enough.
  // CHECK-LABEL: @in_loop
  // CHECK-SAME: workgroup(%{{.*}} : memref<2x2xi32
  // CHECK: scf.for
  // CHECK: gpu.barrier
  gpu.func @in_loop(%cell: memref<i32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %x = memref.load %cell[] : memref<i32>
      %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
      memref.store %sum, %cell[] : memref<i32>
    }
    gpu.return
  }

  // All threads come to the barrier, and those that skip the op give its identity.
  // CHECK-LABEL: @under_guard
  // CHECK: arith.select
  // CHECK: {{^      }}gpu.barrier
  gpu.func @under_guard(%cell: memref<i32>, %n: index) kernel
      attributes {heddle.block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %inside = arith.cmpi ult, %t, %n : index
    scf.if %inside {
      %x = memref.load %cell[] : memref<i32>
      %sum = gpu.all_reduce add %x {} : (i32) -> i32
      memref.store %sum, %cell[] : memref<i32>
    }
    gpu.return
  }

  // CHECK-LABEL: @any_size
  // CHECK-SAME: workgroup(%{{.*}} : memref<1x32xf64
  // CHECK: gpu.barrier
  gpu.func @any_size(%cell: memref<f64>) kernel {
    %x = memref.load %cell[] : memref<f64>
    %sum = gpu.all_reduce add %x uniform {} : (f64) -> f64
    memref.store %sum, %cell[] : memref<f64>
    gpu.return
  }
}
