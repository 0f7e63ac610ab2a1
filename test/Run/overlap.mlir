// Launches, and blocks, that wait for each other finish even with one worker.
// RUN: export HEDDLE_THREADS=1 && %check-targets
// NOT-ON: vulkan (polling)
// NO-SANITIZER: it would run one launch at a time.

memref.global "private" @turn : memref<i32> = dense<0>

func.func private @take(%turn: i32) {
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %cell = memref.get_global @turn : memref<i32>
  scf.while : () -> () {
    %now = memref.atomic_rmw addi %i0, %cell[] : (i32, memref<i32>) -> i32
    %waits = arith.cmpi ne, %now, %turn : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  gpu.printf "%d ", %turn : i32
  %old = memref.atomic_rmw addi %i1, %cell[] : (i32, memref<i32>) -> i32
  return
}

// CHECK: 0 1 2 3 4 5 6
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  %i6 = arith.constant 6 : i32
  %odd = gpu.launch async blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @take(%i1) : (i32) -> ()
    func.call @take(%i3) : (i32) -> ()
    gpu.terminator
  }
  %even = gpu.launch async blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @take(%i0) : (i32) -> ()
    func.call @take(%i2) : (i32) -> ()
    gpu.terminator
  }
  gpu.wait [%odd, %even]

  gpu.launch blocks(%b, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %b : index to i32
    %turn = arith.subi %i6, %own : i32
    func.call @take(%turn) : (i32) -> ()
    gpu.terminator
  }
  return
}
