// RUN: %python %S/cases.py %s

// Column 8 is inside the allocation for all rows but the last.
!grid = memref<4x8xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %i0 = arith.constant 0 : i32
  %grid = gpu.alloc host_shared () : !grid // NOTE
  gpu.memset %grid, %i0 : !grid, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %right = arith.addi %tx, %c1 : index
    // ADD: %wrapped = arith.remui %right, %c8 : index
    %x = memref.load %grid[%bx, %right] : !grid // FAULT: out-of-bounds
    // FIX: %x = memref.load %grid[%bx, %wrapped] : !grid
    gpu.terminator
  }
  return
}

// -----

// On the host, far outside. The run goes on.
// OUTPUT: 0
!buffer = memref<64xi32>
func.func @main() {
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %far = arith.constant -100000000000 : index
  // FIX: %far = arith.constant 63 : index
  memref.store %i1, %data[%far] : !buffer // FAULT: out-of-bounds
  %x = memref.load %data[%far] : !buffer // FAULT: out-of-bounds
  vector.print %x : i32
  return
}

// -----

// The element that a stray store missed is not also reported as uninitialised.
!buffer = memref<64xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  %data = memref.alloca() : !buffer
  scf.for %n = %c0 to %c64 step %c1 {
    %at = arith.addi %n, %c1 : index
    // FIX: %at = arith.addi %n, %c0 : index
    memref.store %i1, %data[%at] : !buffer // FAULT: out-of-bounds
  }
  %x = memref.load %data[%c0] : !buffer
  return
}

// -----

// Nor are the stores that a stray load sends to one element reported as a race.
!buffer = memref<64xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c60 = arith.constant 60 : index
  %i0 = arith.constant 0 : i32
  %out = gpu.alloc host_shared () : !buffer
  gpu.memset %out, %i0 : !buffer, i32
  %indices = gpu.alloc host_shared (%c60) : memref<?xindex>
  scf.for %n = %c0 to %c60 step %c1 {
    memref.store %n, %indices[%n] : memref<?xindex>
  }
  %threads = arith.constant 64 : index
  // FIX: %threads = arith.constant 60 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %at = memref.load %indices[%tx] : memref<?xindex> // FAULT: out-of-bounds
    %own = arith.index_cast %tx : index to i32
    memref.store %own, %out[%at] : !buffer
    gpu.terminator
  }
  return
}

// -----

// Within the view, but the view hangs over the end of its rows.
!grid = memref<4x8xi32>
!window = memref<2x4xi32, strided<[8, 1], offset: ?>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %grid = gpu.alloc host_shared () : !grid
  gpu.memset %grid, %i0 : !grid, i32
  %column = arith.addi %c4, %c1 : index
  // FIX: %column = arith.addi %c4, %c0 : index
  %window = memref.subview %grid[0, %column] [2, 4] [1, 1] : !grid to !window
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    memref.store %i1, %window[%bx, %tx] : !window // FAULT: out-of-bounds
    gpu.terminator
  }
  return
}

// -----

// A cast makes the buffer seem larger than it is, in a callee.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer // NOTE
  gpu.memset %data, %i0 : !buffer, i32
  %size = arith.constant 65 : index
  // FIX: %size = arith.constant 64 : index
  %all = memref.reinterpret_cast %data to offset: [0], sizes: [%size], strides: [1] : !buffer to memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %size, %sy = %c1, %sz = %c1) {
    func.call @set(%all, %tx, %i1) : (memref<?xi32>, index, i32) -> ()
    gpu.terminator
  }
  return
}
func.func @set(%data: memref<?xi32>, %at: index, %x: i32) {
  memref.store %x, %data[%at] : memref<?xi32> // FAULT: out-of-bounds
  return
}

// -----

// Dynamic shared memory is smaller than the view of it.
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  %bytes = arith.constant 128 : i32
  // FIX: %bytes = arith.constant 256 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes {
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>> // NOTE
    %tile = memref.view %raw[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to !tile
    memref.store %i1, %tile[%tx] : !tile // FAULT: out-of-bounds
    gpu.terminator
  }
  return
}

// -----

// Only the elements that a mask enables count.
!grid = memref<4x8xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %i0 = arith.constant 0 : i32
  %grid = gpu.alloc host_shared () : !grid
  gpu.memset %grid, %i0 : !grid, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %mask = vector.constant_mask [3] : vector<4xi1>
    // FIX: %mask = vector.constant_mask [2] : vector<4xi1>
    %none = arith.constant dense<0> : vector<4xi32>
    %x = vector.maskedload %grid[%c0, %c6], %mask, %none : !grid, vector<4xi1>, vector<4xi32> into vector<4xi32> // FAULT: out-of-bounds
    %y = vector.transfer_read %grid[%c0, %c6], %i0 : !grid, vector<4xi32>
    gpu.terminator
  }
  return
}

// -----

// Private memory, and an atomic.
!buffer = memref<64xi32>
!own = memref<4xi32, #gpu.address_space<private>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %last = arith.constant 4 : index
  // FIX: %last = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) private(%own : !own) {
    memref.store %i1, %own[%last] : !own // FAULT: out-of-bounds
    %at = arith.muli %last, %c16 : index
    %old = memref.atomic_rmw addi %i1, %data[%at] : (i32, !buffer) -> i32 // FAULT: out-of-bounds
    gpu.terminator
  }
  return
}

// -----

// A matrix passes the end of its rows.
!matrix = !gpu.mma_matrix<16x16xf16, "COp">
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %out = gpu.alloc () : memref<32x24xf16>
  %column = arith.constant 16 : index
  // FIX: %column = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f16
    %m = gpu.subgroup_mma_constant_matrix %one : !matrix
    gpu.subgroup_mma_store_matrix %m, %out[%c0, %column] {leadDimension = 24 : index} : !matrix, memref<32x24xf16> // FAULT: out-of-bounds
    gpu.terminator
  }
  return
}

// -----

// A copy into a shorter buffer.
func.func @main() {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %from = memref.alloc(%c8) : memref<?xi32>
  %to = gpu.alloc (%c7) : memref<?xi32>
  // FIX: %to = gpu.alloc (%c8) : memref<?xi32>
  gpu.memcpy %to, %from : memref<?xi32>, memref<?xi32> // FAULT: out-of-bounds
  return
}
