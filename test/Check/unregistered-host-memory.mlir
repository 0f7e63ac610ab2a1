// RUN: %python %S/cases.py %s

// The kernel writes to plain host memory.
!buffer = memref<64xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  %data = memref.alloc() : !buffer // NOTE
  %any = memref.cast %data : !buffer to memref<*xi32>
  // ADD: gpu.host_register %any : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    memref.store %i1, %data[%tx] : !buffer // FAULT: unregistered-host-memory
    gpu.terminator
  }
  %x = memref.load %data[%c0] : !buffer
  return
}

// -----

// Only a part is registered.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %data = memref.alloca() : !buffer
  %half = memref.subview %data[0] [32] [1] : !buffer to memref<32xi32, strided<[1]>>
  %any = memref.cast %half : memref<32xi32, strided<[1]>> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  %threads = arith.constant 33 : index
  // FIX: %threads = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    memref.store %i1, %data[%tx] : !buffer // FAULT: unregistered-host-memory
    gpu.terminator
  }
  return
}

// -----

// A global is no longer registered.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %data = memref.get_global @data : !buffer
  %any = memref.cast %data : !buffer to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  gpu.host_unregister %any : memref<*xi32>
  // FIX:
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : !buffer // FAULT: unregistered-host-memory
    gpu.terminator
  }
  return
}
memref.global @data : !buffer = dense<1> // NOTE

// -----

// A global that the kernel names itself needs no registration.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %data = memref.get_global @data : !buffer
    %x = memref.load %data[%tx] : !buffer
    gpu.terminator
  }
  return
}
memref.global constant @data : !buffer = dense<1>
