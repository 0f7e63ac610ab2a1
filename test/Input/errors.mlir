// Each refused program gets one error, at the user's own line and column.

// RUN: rm -rf %t && split-file %s %t

// RUN: not heddle upgrade %t/modern.mlir 2>&1 | FileCheck %s --check-prefix=MODERN --implicit-check-not=error:
// MODERN: modern.mlir:2:21: error: expected ','

// RUN: not heddle upgrade %t/unknown.mlir 2>&1 | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=error:
// UNKNOWN: unknown.mlir:3:8: error: custom op 'adi' is unknown
// UNKNOWN-NEXT: %b = adi %n, %n : index

// RUN: not heddle upgrade %t/undefined.mlir 2>&1 | FileCheck %s --check-prefix=UNDEFINED --implicit-check-not=error:
// UNDEFINED: undefined.mlir:2:48: error: use of undeclared SSA value name

// RUN: not heddle upgrade %t/unclosed.mlir 2>&1 | FileCheck %s --check-prefix=UNCLOSED --implicit-check-not=error:
// UNCLOSED: unclosed.mlir:2:30: error: expected ',' or '>' in memref type

// RUN: not heddle upgrade %t/moved.mlir 2>&1 | FileCheck %s --check-prefix=MOVED --implicit-check-not=error:
// MOVED: moved.mlir:2:35: error: {{.*}}shuffle

// RUN: not heddle upgrade %t/verifier.mlir 2>&1 | FileCheck %s --check-prefix=VERIFIER --implicit-check-not=error:
// VERIFIER: verifier.mlir:4:3: error: 'func.call' op operand type mismatch

// RUN: not heddle upgrade %t/note.mlir 2>&1 | FileCheck %s --check-prefix=NOTE --implicit-check-not=error:
// NOTE: note.mlir:3:17: error: use of value '%x' expects different type
// NOTE: note.mlir:2:34: note: prior use here

// RUN: not heddle upgrade %t/permuted.mlir 2>&1 | FileCheck %s --check-prefix=PERMUTED --implicit-check-not=error:
// PERMUTED: permuted.mlir:3:{{[0-9]+}}: error:

// RUN: not heddle upgrade %t/layout.mlir 2>&1 | FileCheck %s --check-prefix=LAYOUT --implicit-check-not=error:
// LAYOUT: layout.mlir:2:10: error: {{.*}} vs 'memref<4xf32, affine_map<

// RUN: not heddle upgrade %t/silent.mlir 2>&1 | FileCheck %s --check-prefix=SILENT --implicit-check-not=error:
// SILENT: error: cannot read '{{.*}}silent.mlir': it has a malformed type or attribute

//--- silent.mlir
func.func private @f(!gpu.mma_matrix<16x16xf16, >)

//--- layout.mlir
func.func @f(%m: memref<4xf32, affine_map<(i) -> (i * 2)>>) {
  return %m : f32
}

//--- modern.mlir
func.func @f(%a: f32) {
  %b = arith.addf %a %a : f32
  return
}

//--- unknown.mlir
func @f(%m: memref<?xf32>) {
  %n = dim %m, 0 : memref<?xf32>
  %b = adi %n, %n : index
  return
}

//--- undefined.mlir
func @f(%m: memref<?xf32>) {
  %n = dim %m, 0 : memref<?xf32> %b = addi %n, %k : index
  return
}

//--- unclosed.mlir
func @f(%i: index) {
  %m = alloc() : memref<4xf32
  dealloc %m : memref<4xf32>
  return
}

//--- moved.mlir
func @f(%v: f32, %n: i32) {
  %a, %b = gpu.shuffle %v, %n, %n xro : f32
  return
}

//--- verifier.mlir
func @callee(i32)
func @f(%m: memref<?xf32>) {
  %n = dim %m, 0 : memref<?xf32>
  call @callee(%n) : (index) -> ()
  return
}

//--- note.mlir
func @f(%m: memref<?xf32>) {
  %n = dim %m, 0 : memref<?xf32> %x = constant 1.0 : f32
  %b = addi %n, %x : index
  return
}

//--- permuted.mlir
#swap = affine_map<(i, j) -> (j, i)>
func @f(%m: memref<4x4xf32>) {
  linalg.copy(%m, %m) {inputPermutation = #swap} : memref<4x4xf32>, memref<4x4xf32>
  return
}
