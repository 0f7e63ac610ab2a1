// RUN: %python %S/cases.py %s

// The host loads from a device buffer.
!buffer = memref<64xi32>
func.func @main() {
  %c5 = arith.constant 5 : index
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc () : !buffer // NOTE
  // FIX: %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i1 : !buffer, i32
  %x = memref.load %data[%c5] : !buffer // FAULT: host-access-to-device-memory
  return
}

// -----

// memref.copy runs on the host, and so does a print.
!buffer = memref<64xi32>
func.func @main() {
  %host = memref.alloc() : !buffer
  %data = gpu.alloc () : !buffer
  memref.copy %data, %host : !buffer to !buffer // FAULT: host-access-to-device-memory
  // FIX: gpu.memcpy %host, %data : !buffer, !buffer
  %any = memref.cast %data : !buffer to memref<*xi32>
  // FIX: %any = memref.cast %host : !buffer to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> () // FAULT: host-access-to-device-memory
  memref.dealloc %data : !buffer // FAULT: host-access-to-device-memory
  // FIX: gpu.dealloc %data : !buffer
  return
}
func.func private @printMemrefI32(memref<*xi32>)
