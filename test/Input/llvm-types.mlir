// Typed pointers and the scalar types of the LLVM dialect.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

// CHECK: @scalars(i1, i8, i16, i32, i64, f16, f32, f64)
llvm.func @scalars(!llvm.i1, !llvm.i8, !llvm.i16, !llvm.i32, !llvm.i64, !llvm.half, !llvm.float, !llvm.double)
// CHECK: @nested(!llvm.struct<(ptr, ptr<3>)>, !llvm.ptr<1>)
llvm.func @nested(!llvm.struct<(ptr<f32>, ptr<i8, 3>)>, !llvm.ptr<1>)

// CHECK: @pointers(%table: !llvm.ptr, %i: i64)
func @pointers(%table: !llvm.ptr<ptr<f32, 3>>, %i: i64) {
  // CHECK: = llvm.load %table : !llvm.ptr -> !llvm.ptr<3>
  %p = llvm.load %table : !llvm.ptr<ptr<f32, 3>>
  // CHECK: : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, f32
  %q = llvm.getelementptr %p[%i] : (!llvm.ptr<f32, 3>, i64) -> !llvm.ptr<f32, 3>
  // CHECK: : (!llvm.ptr<3>) -> !llvm.ptr<3>, f32
  %r = llvm.getelementptr %p[2] : (!llvm.ptr<f32, 3>) -> !llvm.ptr<f32, 3>
  %f = llvm.load %q : !llvm.ptr<f32, 3>
  // CHECK: llvm.store %f, %p : f32, !llvm.ptr<3>
  llvm.store %f, %p : !llvm.ptr<f32, 3>
  // CHECK: = llvm.mlir.zero : !llvm.ptr
  %null = llvm.mlir.null : !llvm.ptr<i8>
  // CHECK: = builtin.unrealized_conversion_cast %i
  %n = llvm.mlir.cast %i : i64 to index
  return
}
