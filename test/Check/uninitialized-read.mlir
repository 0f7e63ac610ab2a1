// RUN: %python %S/cases.py %s

// 48 threads fill a tile of 64.
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %i1 = arith.constant 1 : i32
  %threads = arith.constant 48 : index
  // FIX: %threads = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    memref.store %i1, %tile[%tx] : !tile
    gpu.barrier
    %mirror = arith.subi %c63, %tx : index
    %x = memref.load %tile[%mirror] : !tile // FAULT: uninitialized-read
    gpu.terminator
  }
  return
}

// -----

// What the first block wrote is not there for the second.
!tile = memref<64xi32, #gpu.address_space<workgroup>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %writes = arith.cmpi eq, %bx, %c0 : index
    // FIX: %writes = arith.constant true
    scf.if %writes {
      memref.store %i1, %tile[%tx] : !tile
    }
    gpu.barrier
    %x = memref.load %tile[%tx] : !tile // FAULT: uninitialized-read
    gpu.terminator
  }
  return
}

// -----

// Nor is what the first thread wrote in private memory.
!own = memref<4xi32, #gpu.address_space<private>>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) private(%own : !own) {
    memref.store %i1, %own[%tx] : !own
    %x = memref.load %own[%c0] : !own // FAULT: uninitialized-read
    // FIX: %x = memref.load %own[%tx] : !own
    gpu.terminator
  }
  return
}

// -----

// Copies carry the state of each element along, and are not reported.
!buffer = memref<64xi32>
func.func @main() {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %host = memref.alloc() : !buffer
  %back = memref.alloc() : !buffer
  %last = memref.alloc() : !buffer // NOTE
  %device = gpu.alloc () : !buffer
  memref.store %i1, %host[%c3] : !buffer
  linalg.fill ins(%i0 : i32) outs(%last : !buffer)
  gpu.memcpy %device, %host : !buffer, !buffer
  gpu.memcpy %back, %device : !buffer, !buffer
  memref.copy %back, %last : !buffer to !buffer
  %x = memref.load %last[%c3] : !buffer
  %y = memref.load %last[%c4] : !buffer // FAULT: uninitialized-read
  // FIX:
  return
}

// -----

// So does a copy in a kernel.
!own = memref<4xi32, #gpu.address_space<private>>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i0 = arith.constant 0 : i32
  %data = gpu.alloc () : memref<4xi32>
  // ADD: gpu.memset %data, %i0 : memref<4xi32>, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) private(%own : !own) {
    memref.copy %data, %own : memref<4xi32> to !own
    %x = memref.load %own[%tx] : !own // FAULT: uninitialized-read
    gpu.terminator
  }
  return
}

// -----

// An atomic adds to a counter that nothing cleared.
!cell = memref<i32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %counter = gpu.alloc () : !cell
  // ADD: gpu.memset %counter, %i0 : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw addi %i1, %counter[] : (i32, !cell) -> i32 // FAULT: uninitialized-read
    gpu.terminator
  }
  return
}

// -----

// Three of an element's four bytes are written.
!cell = memref<i32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %bytes = memref.alloca() : memref<4xi8>
  %word = memref.view %bytes[%c0][] : memref<4xi8> to !cell
  %byte = arith.constant 1 : i8
  scf.for %n = %c0 to %c3 step %c1 {
  // FIX: scf.for %n = %c0 to %c4 step %c1 {
    memref.store %byte, %bytes[%n] : memref<4xi8>
  }
  %x = memref.load %word[] : !cell // FAULT: uninitialized-read
  return
}

// -----

// A global with no value, through linalg.
!buffer = memref<64xi32>
func.func @main() {
  %data = memref.get_global @data : !buffer
  %out = memref.alloca() : !buffer
  linalg.copy ins(%data : !buffer) outs(%out : !buffer) // FAULT: uninitialized-read
  return
}
memref.global @data : !buffer = uninitialized // NOTE
// FIX: memref.global @data : !buffer = dense<1>

// -----

// Code that Heddle cannot see may have written it.
!buffer = memref<64xi32>
func.func @main() {
  %c3 = arith.constant 3 : index
  %data = memref.alloc() : !buffer
  %address = memref.extract_aligned_pointer_as_index %data : !buffer -> index
  %bytes = arith.constant 256 : index
  call @bzero(%address, %bytes) : (index, index) -> ()
  %x = memref.load %data[%c3] : !buffer
  return
}
func.func private @bzero(index, index)
