// RUN: %python %S/cases.py %s

// Only the threads inside the bounds check reach the barrier.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c50 = arith.constant 50 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %c50 : index
    scf.if %inside {
      gpu.barrier // FAULT: barrier-divergence
      // FIX:
    }
    // ADD: gpu.barrier
    gpu.terminator
  }
  return
}

// -----

// Each branch has its own. The race that follows is not reported.
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %low = arith.cmpi ult, %tx, %c32 : index
    // FIX: %low = arith.cmpi ult, %bx, %c32 : index
    scf.if %low {
      gpu.barrier // FAULT: barrier-divergence
      memref.store %i1, %tile[%tx] : !tile
    }
    gpu.barrier // NOTE
    %mirror = arith.subi %c63, %tx : index
    %x = memref.load %tile[%mirror] : !tile
    gpu.terminator
  }
  return
}

// -----

// Threads leave a loop at different times. The barrier is in a callee.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %c128 = arith.constant 128 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    scf.for %n = %tx to %c100 step %c64 {
    // FIX: scf.for %n = %tx to %c128 step %c64 {
      func.call @meet() : () -> ()
    }
    gpu.terminator
  }
  return
}
func.func @meet() {
  gpu.barrier // FAULT: barrier-divergence
  return
}

// -----

// All threads reach it once, but in different rounds.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %parity = arith.remui %tx, %c2 : index
    // FIX: %parity = arith.remui %bx, %c2 : index
    scf.for %round = %c0 to %c2 step %c1 {
      %mine = arith.cmpi eq, %round, %parity : index
      scf.if %mine {
        gpu.barrier // FAULT: barrier-divergence
      }
    }
    gpu.terminator
  }
  return
}

// -----

// A reduction says that it is uniform.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %c32 : index
    scf.if %inside {
      %part = gpu.subgroup_reduce add %i1 uniform : (i32) -> i32
      %sum = gpu.all_reduce add %i1 uniform {} : (i32) -> i32 // FAULT: barrier-divergence
      // FIX: %sum = gpu.all_reduce add %i1 {} : (i32) -> i32
    }
    gpu.terminator
  }
  return
}

// -----

// So does one in a subgroup.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c36 = arith.constant 36 : index
  %c40 = arith.constant 40 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %c36 : index
    // FIX: %inside = arith.cmpi ult, %tx, %c40 : index
    scf.if %inside {
      %part = gpu.subgroup_reduce add %i1 uniform : (i32) -> i32 // FAULT: barrier-divergence
    }
    gpu.terminator
  }
  return
}

// -----

// One thread polls for what the other does only after the barrier. A GPU would hang.
!cell = memref<i32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %flag = gpu.alloc host_shared () : !cell
  gpu.memset %flag, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %polls = arith.cmpi eq, %tx, %c0 : index
    // ADD: %early = memref.atomic_rmw assign %i1, %flag[] : (i32, !cell) -> i32
    scf.if %polls {
      scf.while : () -> () {
        %seen = memref.atomic_rmw addi %i0, %flag[] : (i32, !cell) -> i32
        %again = arith.cmpi eq, %seen, %i0 : i32
        scf.condition(%again)
      } do {
        scf.yield
      }
    }
    gpu.barrier // FAULT: barrier-divergence
    %old = memref.atomic_rmw assign %i1, %flag[] : (i32, !cell) -> i32
    gpu.terminator
  }
  return
}
