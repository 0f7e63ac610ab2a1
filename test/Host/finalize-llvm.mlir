// RUN: heddle-opt %s --heddle-finalize-llvm --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: llvm.func @main
// CHECK-COUNT-2: llvm.mlir.addressof @heddle.string.1
// CHECK: llvm.mlir.addressof @strcmp
// CHECK: llvm.load {{.*}} {alignment = 4 : i64}
// CHECK: llvm.mlir.global private constant @heddle.string.1("text\00")
// CHECK-NEXT: llvm.func @strcmp(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @main(%p: !llvm.ptr) {
  %a = heddle.string "text"
  %b = heddle.string "text"
  %order = heddle.call "strcmp"(%a, %b) : (!llvm.ptr, !llvm.ptr) -> i32
  %v = llvm.load %p : !llvm.ptr -> vector<8xf32>
  llvm.return
}

// -----

llvm.func @left_over(%x: f32) {
  // expected-error@+1 {{Heddle cannot run 'arith.negf' in this form}}
  %y = arith.negf %x : f32
  llvm.return
}
