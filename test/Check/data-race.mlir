// RUN: %python %S/cases.py %s

// Threads read each other's elements with no barrier. It is not also an uninitialised read.
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    memref.store %i1, %tile[%tx] : !tile // FAULT: data-race
    // ADD: gpu.barrier
    %mirror = arith.subi %c63, %tx : index
    %x = memref.load %tile[%mirror] : !tile // NOTE
    gpu.terminator
  }
  return
}

// -----

// Lanes are not in lockstep, and neither a shuffle nor a reduction orders memory.
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %i1 = arith.constant 1 : i32
  %i32 = arith.constant 32 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    memref.store %i1, %tile[%tx] : !tile // FAULT: data-race
    %y, %valid = gpu.shuffle xor %i1, %i1, %i32 : i32
    %sum = gpu.all_reduce add %y uniform {} : (i32) -> i32
    // ADD: gpu.barrier
    %partner = arith.xori %tx, %c1 : index
    %x = memref.load %tile[%partner] : !tile // NOTE
    gpu.terminator
  }
  return
}

// -----

// A barrier does not order blocks.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i0 = arith.constant 0 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %other = arith.xori %bx, %c1 : index
    %x = memref.load %data[%other] : !buffer // NOTE
    // FIX: %x = memref.load %data[%bx] : !buffer
    gpu.barrier
    memref.store %x, %data[%bx] : !buffer // FAULT: data-race
    gpu.terminator
  }
  return
}

// -----

// Stores of one value do not race.
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c40 = arith.constant 40 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %flag = gpu.alloc host_shared () : !cell
  gpu.memset %flag, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i32
    memref.store %own, %flag[] : !cell // FAULT: data-race
    // FIX: memref.store %i1, %flag[] : !cell
    gpu.terminator
  }
  return
}

// -----

// Unless the first thread to run stored another value before.
!cell = memref<i32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %flag = gpu.alloc host_shared () : !cell
  gpu.memset %flag, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %first = arith.cmpi eq, %bx, %c0 : index
    scf.if %first {
      memref.store %i2, %flag[] : !cell // NOTE
      // FIX:
    }
    gpu.barrier
    memref.store %i1, %flag[] : !cell // FAULT: data-race
    gpu.terminator
  }
  return
}

// -----

// An atomic races with a plain access.
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %counter = gpu.alloc host_shared () : !cell
  gpu.memset %counter, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw addi %i1, %counter[] : (i32, !cell) -> i32 // FAULT: data-race
    // ADD: gpu.barrier
    %x = memref.load %counter[] : !cell // NOTE
    gpu.terminator
  }
  return
}

// -----

// One buffer is passed twice.
!buffer = memref<64xi32>
func.func @main() {
  %i0 = arith.constant 0 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %spare = gpu.alloc host_shared () : !buffer
  gpu.memset %spare, %i0 : !buffer, i32
  call @reverse(%data, %data) : (!buffer, !buffer) -> ()
  // FIX: call @reverse(%data, %spare) : (!buffer, !buffer) -> ()
  return
}
func.func @reverse(%in: !buffer, %out: !buffer) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %c63 = arith.constant 63 : index
    %mirror = arith.subi %c63, %tx : index
    %x = memref.load %in[%mirror] : !buffer // NOTE
    memref.store %x, %out[%tx] : !buffer // FAULT: data-race
    gpu.terminator
  }
  return
}

// -----

// Two launches that no token orders.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %start = gpu.wait async
  %first = gpu.launch async [%start] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : !buffer // NOTE
    gpu.terminator
  }
  %before = gpu.wait async [%start]
  // FIX: %before = gpu.wait async [%first]
  %second = gpu.launch async [%before] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    memref.store %i1, %data[%tx] : !buffer // FAULT: data-race
    gpu.terminator
  }
  gpu.wait [%first, %second]
  return
}

// -----

// Two async tasks.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %first = async.execute {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      memref.store %i1, %data[%tx] : !buffer // FAULT: data-race
      gpu.terminator
    }
    async.yield
  }
  %second = async.execute {
  // FIX: %second = async.execute [%first] {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %x = memref.load %data[%tx] : !buffer // NOTE
      gpu.terminator
    }
    async.yield
  }
  async.await %first : !async.token
  async.await %second : !async.token
  return
}

// -----

// Data is published through a flag, to a block that starts earlier.
!buffer = memref<64xi32>
!cell = memref<i32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %flag = gpu.alloc host_shared () : !cell
  gpu.memset %flag, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %leads = arith.cmpi eq, %tx, %c0 : index
    %produces = arith.cmpi eq, %bx, %c1 : index
    scf.if %produces {
      memref.store %i1, %data[%tx] : !buffer // FAULT: data-race
      // ADD: gpu.barrier
      scf.if %leads {
        %old = memref.atomic_rmw assign %i1, %flag[] : (i32, !cell) -> i32
      }
    } else {
      scf.if %leads {
        scf.while : () -> () {
          %seen = memref.atomic_rmw addi %i0, %flag[] : (i32, !cell) -> i32
          %again = arith.cmpi eq, %seen, %i0 : i32
          scf.condition(%again)
        } do {
          scf.yield
        }
      }
      gpu.barrier
      %x = memref.load %data[%tx] : !buffer // NOTE
    }
    gpu.terminator
  }
  return
}

// -----

// The flag is set before the data is written, and the consumer is an earlier launch.
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !cell
  gpu.memset %data, %i0 : !cell, i32
  %flag = gpu.alloc host_shared () : !cell
  gpu.memset %flag, %i0 : !cell, i32
  %consumer = gpu.launch async [] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.while : () -> () {
      %seen = memref.atomic_rmw addi %i0, %flag[] : (i32, !cell) -> i32
      %again = arith.cmpi eq, %seen, %i0 : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    %x = memref.load %data[] : !cell // NOTE
    gpu.terminator
  }
  %producer = gpu.launch async [] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw assign %i1, %flag[] : (i32, !cell) -> i32
    // FIX:
    memref.store %i1, %data[] : !cell // FAULT: data-race
    // ADD: %old = memref.atomic_rmw assign %i1, %flag[] : (i32, !cell) -> i32
    gpu.terminator
  }
  gpu.wait [%consumer, %producer]
  return
}

// -----

// A lock orders its holders.
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c40 = arith.constant 40 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %total = gpu.alloc host_shared () : !cell
  gpu.memset %total, %i0 : !cell, i32
  %lock = gpu.alloc host_shared () : !cell
  gpu.memset %lock, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    scf.while : () -> () {
      %held = memref.atomic_rmw assign %i1, %lock[] : (i32, !cell) -> i32
      %again = arith.cmpi ne, %held, %i0 : i32
      scf.condition(%again)
    } do {
      scf.yield
    }
    %x = memref.load %total[] : !cell
    %next = arith.addi %x, %i1 : i32
    memref.store %next, %total[] : !cell
    %old = memref.atomic_rmw assign %i0, %lock[] : (i32, !cell) -> i32
    gpu.terminator
  }
  return
}

// -----

// The last block to take a ticket reads what the others wrote, and clears the counter.
!buffer = memref<64xi32>
!cell = memref<i32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i63 = arith.constant 63 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %counter = gpu.alloc host_shared () : !cell
  gpu.memset %counter, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %i1, %data[%bx] : !buffer // FAULT: data-race
    %ticket = memref.atomic_rmw addi %i1, %counter[] : (i32, !cell) -> i32
    %last = arith.cmpi eq, %bx, %c63 : index
    // FIX: %last = arith.cmpi eq, %ticket, %i63 : i32
    scf.if %last {
      scf.for %n = %c0 to %c64 step %c1 {
        %x = memref.load %data[%n] : !buffer // NOTE
      }
      // ADD: memref.store %i0, %counter[] : !cell
    }
    gpu.terminator
  }
  return
}

// -----

// Tickets happen to be taken in thread order, but nothing waits for that.
!buffer = memref<64xi32>
!tile = memref<64xi32, #gpu.address_space<workgroup>>
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %out = gpu.alloc host_shared () : !buffer
  gpu.memset %out, %i0 : !buffer, i32
  %counter = gpu.alloc host_shared () : !cell
  gpu.memset %counter, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    memref.store %i1, %tile[%tx] : !tile // FAULT: data-race
    // ADD: gpu.barrier
    %ticket = memref.atomic_rmw addi %i1, %counter[] : (i32, !cell) -> i32
    %slot = arith.index_cast %ticket : i32 to index
    %half = arith.shrui %tx, %c1 : index
    %x = memref.load %tile[%half] : !tile // NOTE
    memref.store %x, %out[%slot] : !buffer
    gpu.terminator
  }
  return
}

// -----

// An atomic hands over the index of data that is ready.
!buffer = memref<64xi32>
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %mailbox = gpu.alloc host_shared () : !cell
  gpu.memset %mailbox, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %own = arith.addi %bx, %c1 : index
    memref.store %i1, %data[%own] : !buffer
    %letter = arith.index_cast %own : index to i32
    %got = memref.atomic_rmw assign %letter, %mailbox[] : (i32, !cell) -> i32
    %at = arith.index_cast %got : i32 to index
    %x = memref.load %data[%at] : !buffer
    gpu.terminator
  }
  return
}

// -----

// The stray value makes a barrier diverge, and an index go too far. Neither is the cause.
!buffer = memref<64xi32>
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i2 = arith.constant 2 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %writes = arith.cmpi eq, %tx, %c40 : index
    scf.if %writes {
      memref.store %i2, %tile[%c0] : !tile // FAULT: data-race
    }
    // ADD: gpu.barrier
    %x = memref.load %tile[%c0] : !tile // NOTE
    %rounds = arith.index_cast %x : i32 to index
    scf.for %round = %c0 to %rounds step %c1 {
      gpu.barrier
    }
    %last = arith.subi %rounds, %c1 : index
    %y = memref.load %data[%last] : !buffer
    gpu.terminator
  }
  return
}

// -----

// No lane owns an element of a matrix, even in a block of one subgroup.
!halves = memref<16x24xf16>
!matrix = !gpu.mma_matrix<16x16xf16, "COp">
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c256 = arith.constant 256 : index
  %data = gpu.alloc () : !halves
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f16
    scf.for %n = %tx to %c256 step %c32 {
      %row = arith.divui %n, %c16 : index
      %column = arith.remui %n, %c16 : index
      memref.store %one, %data[%row, %column] : !halves // FAULT: data-race
    }
    // ADD: gpu.barrier
    %m = gpu.subgroup_mma_load_matrix %data[%c0, %c0] {leadDimension = 24 : index} : !halves -> !matrix // NOTE
    gpu.terminator
  }
  return
}

// -----

// The matrix ops of one subgroup are in order, but not those of two.
!halves = memref<16x24xf16>
!matrix = !gpu.mma_matrix<16x16xf16, "COp">
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %data = gpu.alloc () : !halves
  %zero = arith.constant 0.0 : f16
  gpu.memset %data, %zero : !halves, f16
  %threads = arith.constant 64 : index
  // FIX: %threads = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %m = gpu.subgroup_mma_load_matrix %data[%c0, %c0] {leadDimension = 24 : index, transpose} : !halves -> !matrix // NOTE
    gpu.subgroup_mma_store_matrix %m, %data[%c0, %c0] {leadDimension = 24 : index} : !matrix, !halves // FAULT: data-race
    gpu.terminator
  }
  return
}
