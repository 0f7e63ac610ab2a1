// RUN: %check-targets

!column = memref<3xi16, strided<[2], offset: 1>>

func.func private @printMemrefI16(memref<*xi16>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %seven = arith.constant 7 : i16
  %nine = arith.constant 9 : i16
  %host = memref.alloc() : memref<3x2xi16>
  linalg.fill ins(%seven : i16) outs(%host : memref<3x2xi16>)

  // Registering keeps the contents.
  // CHECK: [7, 7],
  // CHECK-NEXT: [7, 7],
  // CHECK-NEXT: [7, 7]]
  %any = memref.cast %host : memref<3x2xi16> to memref<*xi16>
  gpu.host_register %any : memref<*xi16>
  call @printMemrefI16(%any) : (memref<*xi16>) -> ()

  // Copies, memsets and frees on one token keep their order, and a wait on the
  // token covers them.
  // CHECK: [7, 9],
  // CHECK-NEXT: [7, 10],
  // CHECK-NEXT: [7, 11]]
  %stream = gpu.wait async
  %device, %allocated = gpu.alloc async [%stream] (%c3) : memref<?xi16, 1>
  %filled = gpu.memset async [%stream] %device, %nine : memref<?xi16, 1>, i16
  %launched = gpu.launch async [%stream] blocks(%b, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.load %device[%b] : memref<?xi16, 1>
    %own = arith.index_cast %b : index to i16
    %new = arith.addi %old, %own : i16
    memref.store %new, %device[%b] : memref<?xi16, 1>
    gpu.terminator
  }
  %column = memref.subview %host[0, 1] [3, 1] [1, 1] : memref<3x2xi16> to !column
  %copied = gpu.memcpy async [%stream] %column, %device : !column, memref<?xi16, 1>
  %freed = gpu.dealloc async [%stream] %device : memref<?xi16, 1>
  gpu.wait [%stream]
  call @printMemrefI16(%any) : (memref<*xi16>) -> ()
  gpu.host_unregister %any : memref<*xi16>

  // A token passes through a loop, and a blocking op waits for all before it.
  // CHECK: 1024
  %cell = gpu.alloc host_shared () : memref<f64>
  %one = arith.constant 1.0 : f64
  gpu.memset %cell, %one : memref<f64>, f64
  %last = scf.for %i = %c0 to %c10 step %c1 iter_args(%before = %stream) -> !gpu.async.token {
    %after = gpu.launch async [%before, %freed] blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %cell[] : memref<f64>
      %y = arith.addf %x, %x : f64
      memref.store %y, %cell[] : memref<f64>
      gpu.terminator
    }
    scf.yield %after : !gpu.async.token
  }
  %result = memref.alloca() : memref<f64>
  gpu.memcpy %result, %cell : memref<f64>, memref<f64>
  %x = memref.load %result[] : memref<f64>
  vector.print %x : f64
  return
}
