func.func private @raise(i32) -> i32
func.func private @printMemrefF32(memref<*xf32>)

func.func @allocate(%count: index) {
  gpu.printf "before\n"
  // A library sees it, so it cannot be optimised away.
  %buffer = memref.alloc(%count) : memref<?xf32>
  %any = memref.cast %buffer : memref<?xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

// A barrier for a whole grid.
func.func @meet(%blocks: index) {
  gpu.printf "before\n"
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %all = arith.index_cast %blocks : index to i32
  %count = gpu.alloc () : memref<i32>
  gpu.memset %count, %zero : memref<i32>, i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    scf.while : () -> () {
      %seen = memref.atomic_rmw addi %zero, %count[] : (i32, memref<i32>) -> i32
      %waits = arith.cmpi slt, %seen, %all : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    gpu.terminator
  }
  return
}

func.func @signal(%number: i32) {
  gpu.printf "before\n"
  %status = call @raise(%number) : (i32) -> i32
  gpu.printf "after\n"
  return
}

func.func @chatter() {
  affine.for %i = 0 to 10000000 {
    gpu.printf "more\n"
  }
  return
}
