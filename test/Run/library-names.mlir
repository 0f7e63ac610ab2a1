// A program's own functions may have the names of those that lowerings call.
// RUN: %check-cpu-threads

func.func @expf(%x: f32) -> f32 {
  %y = math.exp %x : f32
  %z = arith.negf %y : f32
  return %z : f32
}

func.func @free(%buffer: memref<?xf32>) {
  memref.dealloc %buffer : memref<?xf32>
  return
}

func.func @printf(%x: f32) {
  gpu.printf "own %.3f\n", %x : f32
  return
}

// vector.print calls this too.
func.func private @printNewline()

// CHECK-DAG: own -2.718
// CHECK-DAG: -7.38906
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %x = memref.load %in[%c0, %t] : memref<8x8xf32>
  %y = func.call @expf(%x) : (f32) -> f32
  func.call @printf(%y) : (f32) -> ()
  vector.print %y : f32
  func.call @printNewline() : () -> ()
  %buffer = memref.alloc(%t) : memref<?xf32>
  func.call @free(%buffer) : (memref<?xf32>) -> ()
  return
}
