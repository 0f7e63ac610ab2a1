// A kernel may call a C function that the func or LLVM dialect declares.
// RUN: %check-cpu-threads

llvm.func @toupper(i32) -> i32
func.func private @abs(i32) -> i32

// CHECK-DAG: 0 A 97
// CHECK-DAG: 3 D 94
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %i97 = arith.constant 97 : i32
  %ti = arith.index_cast %t : index to i32
  %lower = arith.addi %ti, %i97 : i32
  %upper = llvm.call @toupper(%lower) : (i32) -> i32
  %negative = arith.subi %ti, %i97 : i32
  %abs = func.call @abs(%negative) : (i32) -> i32
  gpu.printf "%d %c %d\n", %ti, %upper, %abs : i32, i32, i32
  return
}
