// RUN: %python %S/cases.py %s

// The host reads what a kernel may still be writing.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %done = gpu.launch async [] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    memref.store %i1, %data[%tx] : !buffer // NOTE
    gpu.terminator
  }
  // ADD: gpu.wait [%done]
  %x = memref.load %data[%c5] : !buffer // FAULT: missing-wait
  return
}

// -----

// A copy's token is dropped. The report is at the copy, though it comes first.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %host = memref.alloc() : !buffer
  linalg.fill ins(%i0 : i32) outs(%host : !buffer)
  %device, %made = gpu.alloc async () : !buffer
  %copied = gpu.memcpy async [%made] %device, %host : !buffer, !buffer // FAULT: missing-wait
  %before = gpu.wait async [%made]
  // FIX: %before = gpu.wait async [%copied]
  %done = gpu.launch async [%before] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = memref.load %device[%tx] : !buffer // NOTE
    gpu.terminator
  }
  gpu.wait [%done, %copied]
  return
}

// -----

// A copy that comes too early carries nothing, which is not a second fault.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c64 = arith.constant 64 : index
  %i1 = arith.constant 1 : i32
  %host = memref.alloc() : !buffer
  %device = gpu.alloc () : !buffer
  %done = gpu.launch async [] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    memref.store %i1, %device[%tx] : !buffer // NOTE
    gpu.terminator
  }
  // ADD: gpu.wait [%done]
  gpu.memcpy %host, %device : !buffer, !buffer // FAULT: missing-wait
  %x = memref.load %host[%c5] : !buffer
  return
}

// -----

// The host overwrites, and frees, the source of a copy.
!buffer = memref<64xi32>
func.func @main() {
  %c5 = arith.constant 5 : index
  %i1 = arith.constant 1 : i32
  %host = memref.alloc() : !buffer
  %device = gpu.alloc () : !buffer
  %copied = gpu.memcpy async %device, %host : !buffer, !buffer // NOTE
  // ADD: gpu.wait [%copied]
  memref.store %i1, %host[%c5] : !buffer // FAULT: missing-wait
  memref.dealloc %host : !buffer // FAULT: missing-wait
  return
}

// -----

// A free that no token orders is reported the same way, whichever is issued first.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i0 = arith.constant 0 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %freed = gpu.dealloc async %data : !buffer // FAULT: missing-wait
  // FIX:
  %done = gpu.launch async [] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : !buffer // NOTE
    gpu.terminator
  }
  // ADD: %freed = gpu.dealloc async [%done] %data : !buffer
  gpu.wait [%done, %freed]
  return
}

// -----

// A library function reads it, after a wait that names no token.
!buffer = memref<64xi32>
func.func @main() {
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  %set = gpu.memset async %data, %i1 : !buffer, i32 // NOTE
  gpu.wait
  // FIX: gpu.wait [%set]
  %any = memref.cast %data : !buffer to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> () // FAULT: missing-wait
  return
}
func.func private @printMemrefI32(memref<*xi32>)

// -----

// The host does not wait for a group of tasks.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %group = async.create_group %c1 : !async.group
  %task = async.execute {
    gpu.memset %data, %i1 : !buffer, i32 // NOTE
    async.yield
  }
  %rank = async.add_to_group %task, %group : !async.token
  // ADD: async.await_all %group
  %x = memref.load %data[%c5] : !buffer // FAULT: missing-wait
  async.await_all %group
  return
}

// -----

// One token joins 100,000 launches, which must take no more than linear time and memory.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c100000 = arith.constant 100000 : index
  %i1 = arith.constant 1 : i32
  %data = gpu.alloc host_shared () : memref<100000xi32>
  %start = gpu.wait async
  %all = scf.for %n = %c0 to %c100000 step %c1 iter_args(%so_far = %start) -> !gpu.async.token {
    %done = gpu.launch async [%start] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      memref.store %i1, %data[%n] : memref<100000xi32>
      gpu.terminator
    }
    %joined = gpu.wait async [%so_far, %done]
    scf.yield %joined : !gpu.async.token
  }
  gpu.wait [%all]
  %x = memref.load %data[%c5] : memref<100000xi32>
  return
}

// -----

// The host may use the elements that a kernel does not, and read those that it reads.
!buffer = memref<64xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c40 = arith.constant 40 : index
  %i0 = arith.constant 0 : i32
  %data = gpu.alloc host_shared () : !buffer
  gpu.memset %data, %i0 : !buffer, i32
  %done = gpu.launch async [] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%c40] : !buffer
    memref.store %x, %data[%tx] : !buffer
    gpu.terminator
  }
  %x = memref.load %data[%c40] : !buffer
  memref.store %x, %data[%c32] : !buffer
  gpu.wait [%done]
  return
}
