// RUN: %check-threads
// NOT-ON: vulkan (LLVM ops)

func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

func.func private @twice(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = call_indirect %f(%x) : (i32) -> i32
  %z = call_indirect %f(%y) : (i32) -> i32
  return %z : i32
}

llvm.func @double(%x: i32) -> i32 {
  %y = llvm.add %x, %x : i32
  llvm.return %y : i32
}

func.func private @corner(%any: memref<*xf32>, %i: index) -> (f32, index) {
  %matrix = memref.cast %any : memref<*xf32> to memref<?x?xf32>
  %x = memref.load %matrix[%i, %i] : memref<?x?xf32>
  %rank = memref.rank %any : memref<*xf32>
  return %x, %rank : f32, index
}

// CHECK-DAG: 2: 16 4 22 2
// CHECK-DAG: 3: 81 6 33 2
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %ti = arith.index_cast %t : index to i32
  %f = func.constant @square : (i32) -> i32
  %fourth = func.call @twice(%f, %ti) : ((i32) -> i32, i32) -> i32
  %doubled = llvm.call @double(%ti) : (i32) -> i32
  %any = memref.cast %in : memref<8x8xf32> to memref<*xf32>
  %x, %rank = func.call @corner(%any, %t) : (memref<*xf32>, index) -> (f32, index)
  gpu.printf "%d: %d %d %g %ld\n", %ti, %fourth, %doubled, %x, %rank : i32, i32, i32, f32, index
  return
}
