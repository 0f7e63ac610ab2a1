// RUN: heddle build --target cuda %s -o - | FileCheck %s

gpu.module @device {
  // No thread can learn anything from this one, so it needs no fence.
  // CHECK-LABEL: .entry count(
  // CHECK-NOT: fence
  // CHECK: {{atom|red}}{{.*}}.add
  // CHECK-NOT: fence
  gpu.func @count(%cell: memref<i32>, %x: i32) kernel {
    %old = memref.atomic_rmw addi %x, %cell[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  // CHECK-LABEL: .entry ticket(
  // CHECK: fence.acq_rel.gpu
  // CHECK: atom{{.*}}.add
  // CHECK: fence.acq_rel.gpu
  gpu.func @ticket(%cell: memref<i32>, %out: memref<i32>, %x: i32) kernel {
    %old = memref.atomic_rmw addi %x, %cell[] : (i32, memref<i32>) -> i32
    memref.store %old, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: .entry own(
  // CHECK-NOT: atom
  gpu.func @own(%out: memref<i32>, %x: i32, %i: index) private(%own : memref<8xi32, 5>) kernel {
    %old = memref.atomic_rmw muli %x, %own[%i] : (i32, memref<8xi32, 5>) -> i32
    memref.store %old, %out[] : memref<i32>
    gpu.return
  }
}
