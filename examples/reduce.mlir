// Adds up the numbers from 1 to 1000, as a GPU would.
// Run it with `heddle run examples/reduce.mlir`; it prints "sum = 500500".

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %count = arith.constant 1000 : index
  %threads = arith.constant 256 : index
  %blocks = arith.ceildivui %count, %threads : index

  // The host fills the input, and clears the result.
  %input = memref.alloc(%count) : memref<?xi32>
  %result = memref.alloc() : memref<i32>
  scf.for %i = %c0 to %count step %c1 {
    %next = arith.addi %i, %c1 : index
    %number = arith.index_cast %next : index to i32
    memref.store %number, %input[%i] : memref<?xi32>
  }
  memref.store %zero, %result[] : memref<i32>

  // A GPU reaches only the host memory that is registered with it.
  %any_input = memref.cast %input : memref<?xi32> to memref<*xi32>
  %any_result = memref.cast %result : memref<i32> to memref<*xi32>
  gpu.host_register %any_input : memref<*xi32>
  gpu.host_register %any_result : memref<*xi32>

  // The body runs once for each of the 256 threads of each of the 4 blocks.
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    // A thread takes one number. The last 24 are past the end, and take zero.
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %count : index
    %own = scf.if %inside -> i32 {
      %number = memref.load %input[%i] : memref<?xi32>
      scf.yield %number : i32
    } else {
      scf.yield %zero : i32
    }

    // The threads of a block meet here, and each gets the block's sum.
    %sum = gpu.all_reduce add %own uniform {} : (i32) -> i32

    // Blocks run at the same time, so each one's first thread adds atomically.
    %first = arith.cmpi eq, %tx, %c0 : index
    scf.if %first {
      %old = memref.atomic_rmw addi %sum, %result[] : (i32, memref<i32>) -> i32
    }
    gpu.terminator
  }

  // A launch without `async` has finished by now.
  %total = memref.load %result[] : memref<i32>
  gpu.printf "sum = %d\n", %total : i32
  gpu.host_unregister %any_input : memref<*xi32>
  gpu.host_unregister %any_result : memref<*xi32>
  memref.dealloc %input : memref<?xi32>
  memref.dealloc %result : memref<i32>
  return
}
