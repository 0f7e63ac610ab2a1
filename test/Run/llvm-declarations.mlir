// A kernel may call a C function that the LLVM dialect declares.
// RUN: %check-threads

llvm.func @toupper(i32) -> i32

// CHECK-DAG: 0 A
// CHECK-DAG: 3 D
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %i97 = arith.constant 97 : i32
  %ti = arith.index_cast %t : index to i32
  %lower = arith.addi %ti, %i97 : i32
  %upper = llvm.call @toupper(%lower) : (i32) -> i32
  gpu.printf "%d %c\n", %ti, %upper : i32, i32
  return
}
