// Linalg on memrefs, and the reshapes that moved out of it.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

!row = type memref<4xf32>
!square = type memref<4x4xf32>
#each = affine_map<(i) -> (i)>
#unary = {args_in = 1, args_out = 1, indexing_maps = [#each, #each], iterator_types = ["parallel"]}

func @named(%a: !square, %v: !row, %f: f32) {
  // CHECK: linalg.fill ins(%f : f32) outs(%v : !row)
  linalg.fill(%v, %f) : !row, f32
  // CHECK: linalg.fill ins(%f : f32) outs(%a : !square)
  linalg.fill(%f, %a) : f32, !square
  // CHECK: linalg.copy ins(%v : !row) outs(%v : !row)
  linalg.copy(%v, %v) : !row, !row
  // CHECK: linalg.matmul ins(%a, %a : !square, !square) outs(%a : !square)
  linalg.matmul(%a, %a, %a) : !square, !square, !square
  // CHECK: linalg.matvec ins(%a, %v : !square, !row) outs(%v : !row)
  linalg.matvec %a, %v, %v : (!square, !row, !row)
  // CHECK: linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>,
  linalg.matmul_transpose_a ins(%a, %a : !square, !square) outs(%a : !square)
  // CHECK: linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
  linalg.matmul_transpose_b ins(%a, %a : !square, !square) outs(%a : !square)
  // CHECK: linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(
  linalg.elemwise_binary {fun = #linalg.binary_fn<mul>} ins(%v, %v : !row, !row) outs(%v : !row)
  return
}

func @generic(%in: !row, %out: !row) {
  // CHECK: linalg.generic #unary ins(%in : !row) outs(%out : !row) {
  linalg.generic #unary %in, %out {
  ^bb0(%x: f32, %y: f32):
    // CHECK: linalg.yield %x
    // CHECK-NEXT: }{{$}}
    linalg.yield %x : f32
  } : !row, !row
  // CHECK: linalg.generic #unary ins(%in : !row) outs(%out : !row) {
  // CHECK-NEXT: ^bb0(%x: f32, %y: f32):
  // CHECK-NEXT: %i = linalg.index 0 : index
  // CHECK-NEXT: %z = memref.load %in[%i]
  linalg.indexed_generic #unary %in, %out {
  ^bb0(%i: index, %x: f32, %y: f32):
    %z = load %in[%i] : !row
    linalg.yield %z : f32
  } : !row, !row
  "linalg.generic"(%in, %out) ({
  ^bb0(%x: f32, %y: f32):
    "linalg.yield"(%x) : (f32) -> ()
  // CHECK: iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}
  }) {args_in = 1, args_out = 1, indexing_maps = [#each, #each], iterator_types = ["parallel"]} : (!row, !row) -> ()
  return
}

func @reshapes(%a: !square, %long: memref<?xf32>) {
  // CHECK: = memref.collapse_shape %a {{\[}}[0, 1]] : !square into memref<16xf32>
  %flat = linalg.reshape %a [affine_map<(i, j) -> (i, j)>] : !square into memref<16xf32>
  // CHECK: = memref.expand_shape %flat {{\[}}[0, 1]] output_shape [2, 8] :
  %0 = linalg.reshape %flat [[0, 1]] : memref<16xf32> into memref<2x8xf32>
  // CHECK: %1 = memref.collapse_shape %a
  %1 = linalg.collapse_shape %a [[0, 1]] : !square into memref<16xf32>
  // CHECK: [[WHOLE:%.+]] = memref.dim %long,
  // CHECK-NEXT: [[PART:%.+]] = arith.constant 4 : index
  // CHECK-NEXT: [[SIZE:%.+]] = arith.divui [[WHOLE]], [[PART]]
  // CHECK-NEXT: %2 = memref.expand_shape %long {{.*}} output_shape {{.}}[[SIZE]], 4]
  %2 = linalg.expand_shape %long [[0, 1]] : memref<?xf32> into memref<?x4xf32>
  return
}
