func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %data = gpu.alloc () : memref<2x4xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    memref.store %tx, %data[%c1, %c1] : memref<2x4xindex>
    gpu.terminator
  }
  %x = memref.load %data[%c1, %c4] : memref<2x4xindex>
  gpu.printf "went on\n"
  return
}

func.func @asserts() {
  call @main() : () -> ()
  %false = arith.constant false
  cf.assert %false, "no"
  return
}

func.func @exits() {
  call @main() : () -> ()
  %status = arith.constant 0 : i32
  call @exit(%status) : (i32) -> ()
  return
}

func.func @is_killed() {
  call @main() : () -> ()
  %terminate = arith.constant 15 : i32
  %unused = call @raise(%terminate) : (i32) -> i32
  return
}

func.func private @exit(i32)
func.func private @raise(i32) -> i32
