// RUN: %python %S/cases.py %s

// A kernel reads a buffer that the host has freed.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %data = gpu.alloc host_shared () : !buffer // NOTE
  gpu.memset %data, %i0 : !buffer, i32
  gpu.dealloc %data : !buffer // NOTE
  // FIX:
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : !buffer // FAULT: use-after-free
    gpu.terminator
  }
  // ADD: gpu.dealloc %data : !buffer
  return
}

// -----

// Through a view, after a new buffer could have taken its place.
!buffer = memref<64xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  %data = memref.alloc() : memref<1000000xi8>
  %view = memref.view %data[%c64][] : memref<1000000xi8> to !buffer
  memref.dealloc %data : memref<1000000xi8> // NOTE
  // FIX:
  %next = memref.alloc() : memref<1000000xi8>
  %byte = arith.constant 0 : i8
  memref.store %byte, %next[%c0] : memref<1000000xi8>
  memref.store %i1, %view[%c1] : !buffer // FAULT: use-after-free
  return
}

// -----

// A second free, and a copy.
!buffer = memref<64xi32>
func.func @main() {
  %data = gpu.alloc () : !buffer
  %host = memref.alloc() : !buffer
  gpu.dealloc %data : !buffer // NOTE
  // FIX:
  gpu.memcpy %host, %data : !buffer, !buffer // FAULT: use-after-free
  gpu.dealloc %data : !buffer // FAULT: use-after-free
  return
}

// -----

// A function returns its own stack memory.
!buffer = memref<64xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %i1 = arith.constant 1 : i32
  %data = call @make() : () -> !buffer
  memref.store %i1, %data[%c0] : !buffer // FAULT: use-after-free
  return
}
func.func @make() -> !buffer {
  %data = memref.alloca() : !buffer // NOTE
  // FIX: %data = memref.alloc() : !buffer
  return %data : !buffer // NOTE
}
