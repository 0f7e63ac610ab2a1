// RUN: heddle-opt %s --heddle-prepare-for-llvm | FileCheck %s

// CHECK: func.func private @"\01malloc"(i64) -> i64
func.func private @malloc(i64) -> i64

// CHECK: func.func private @free.own(%arg0: memref<4xf32>)
// CHECK: llvm.extractvalue {{.*}}[1]
func.func private @free(%m: memref<4xf32, 3>) -> !llvm.ptr {
  %p = heddle.base_pointer %m : memref<4xf32, 3>
  return %p : !llvm.ptr
}

// CHECK-LABEL: func.func @scope
// CHECK-NEXT: %[[STACK:.*]] = llvm.intr.stacksave
// CHECK-NEXT: %[[DENSE:.*]] = memref.alloca() : memref<11xf32>
// CHECK-NEXT: memref.reinterpret_cast %[[DENSE]] to offset: [1], sizes: [4], strides: [3]
// CHECK-NEXT: llvm.intr.stackrestore %[[STACK]]
func.func @scope() {
  memref.alloca_scope {
    %m = memref.alloca() : memref<4xf32, strided<[3], offset: 1>>
  }
  return
}
