// RUN: %check-targets

async.func @square(%x: i32) -> !async.value<i32> {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %c12 = arith.constant 12 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i4 = arith.constant 4 : i32
  // CHECK: kernel wrote 3
  %buffer = memref.alloc() : memref<4xi32>
  %written, %value = async.execute -> !async.value<memref<4xi32>> {
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      %ti = arith.index_cast %t : index to i32
      memref.store %ti, %buffer[%t] : memref<4xi32>
      gpu.terminator
    }
    async.yield %buffer : memref<4xi32>
  }
  %read = async.execute [%written] (%value as %result: !async.value<memref<4xi32>>) {
    %x = memref.load %result[%c3] : memref<4xi32>
    gpu.printf "kernel wrote %d\n", %x : i32
    async.yield
  }
  %group = async.create_group %c1 : !async.group
  %rank = async.add_to_group %read, %group : !async.token
  async.await_all %group

  // A task that waits inside its loops.
  // CHECK-NEXT: 0 1 4 9 10 11
  %looped = async.execute {
    scf.for %i = %i0 to %i4 step %i1 : i32 {
      %future = async.call @square(%i) : (i32) -> !async.value<i32>
      %square = async.await %future : !async.value<i32>
      gpu.printf "%d ", %square : i32
    }
    scf.parallel (%i) = (%c10) to (%c12) step (%c1) {
      %printed = async.execute {
        gpu.printf "%ld ", %i : index
        async.yield
      }
      async.await %printed : !async.token
    }
    async.yield
  }
  async.await %looped : !async.token
  return
}
