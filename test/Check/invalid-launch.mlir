// RUN: %python %S/cases.py %s

// A grid has fewer blocks along y than along x.
func.func @main() {
  %c1 = arith.constant 1 : index
  %rows = arith.constant 70000 : index
  // FIX: %rows = arith.constant 65535 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %rows, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}

// -----

// The block is too large. What it would have written is not reported as uninitialised.
!buffer = memref<64xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  %rows = arith.constant 33 : index
  // FIX: %rows = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %rows, %sz = %c1) {
    memref.store %i1, %data[%tx] : !buffer
    gpu.terminator
  }
  %x = memref.load %data[%c0] : !buffer
  return
}

// -----

// Another kernel waits for the one that did not run. The check ends all the same.
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %flag = gpu.alloc host_shared () : !cell
  gpu.memset %flag, %i0 : !cell, i32
  %threads = arith.constant 2000 : index
  // FIX: %threads = arith.constant 1000 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw addi %i1, %flag[] : (i32, !cell) -> i32
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.while : () -> () {
      %seen = memref.atomic_rmw addi %i0, %flag[] : (i32, !cell) -> i32
      %again = arith.cmpi eq, %seen, %i0 : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    gpu.terminator
  }
  return
}

// -----

// An empty grid, and a block that is too deep.
func.func @main() {
  %c1 = arith.constant 1 : index
  %blocks = arith.constant 0 : index
  // FIX: %blocks = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  %depth = arith.constant 65 : index
  // FIX: %depth = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %depth) {
    gpu.terminator
  }
  return
}

// -----

// Too much dynamic shared memory.
func.func @main() {
  %c1 = arith.constant 1 : index
  %bytes = arith.constant 232449 : i32
  // FIX: %bytes = arith.constant 232448 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes {
    gpu.terminator
  }
  return
}

// -----

// More static workgroup memory than even the CPU has.
!large = memref<100000000xi32, #gpu.address_space<workgroup>>
// FIX: !large = memref<16384xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // FAULT: invalid-launch
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) workgroup(%tile : !large) {
    memref.store %i1, %tile[%tx] : !large
    gpu.terminator
  }
  return
}
