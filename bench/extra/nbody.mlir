// nbody: the gravitational acceleration of 1200 bodies in f64, one thread per body.
// Blocks of 100 threads pass the bodies (x, y, z, mass) through workgroup memory a tile at a time.
// Their number, a multiple of 100, is known only at run time.

func.func @nbody(%bodies: memref<?x4xf32>, %out: memref<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c100 = arith.constant 100 : index
  %zero = arith.constant 0.0 : f64
  %softening = arith.constant 0.01 : f64
  %n = memref.dim %bodies, %c0 : memref<?x4xf32>
  %blocks = arith.divui %n, %c100 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c100, %sy = %c1, %sz = %c1)
             workgroup(%tile : memref<100x4xf64, #gpu.address_space<workgroup>>) {
    %base = arith.muli %bx, %sx : index
    %i = arith.addi %base, %tx : index
    %x32 = memref.load %bodies[%i, %c0] : memref<?x4xf32>
    %y32 = memref.load %bodies[%i, %c1] : memref<?x4xf32>
    %z32 = memref.load %bodies[%i, %c2] : memref<?x4xf32>
    %x = arith.extf %x32 : f32 to f64
    %y = arith.extf %y32 : f32 to f64
    %z = arith.extf %z32 : f32 to f64
    %total:3 = scf.for %first = %c0 to %n step %c100
        iter_args(%ox = %zero, %oy = %zero, %oz = %zero) -> (f64, f64, f64) {
      %mine = arith.addi %first, %tx : index
      scf.for %k = %c0 to %c4 step %c1 {
        %narrow = memref.load %bodies[%mine, %k] : memref<?x4xf32>
        %wide = arith.extf %narrow : f32 to f64
        memref.store %wide, %tile[%tx, %k] : memref<100x4xf64, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      %partial:3 = scf.for %j = %c0 to %c100 step %c1
          iter_args(%ax = %ox, %ay = %oy, %az = %oz) -> (f64, f64, f64) {
        %px = memref.load %tile[%j, %c0] : memref<100x4xf64, #gpu.address_space<workgroup>>
        %py = memref.load %tile[%j, %c1] : memref<100x4xf64, #gpu.address_space<workgroup>>
        %pz = memref.load %tile[%j, %c2] : memref<100x4xf64, #gpu.address_space<workgroup>>
        %mass = memref.load %tile[%j, %c3] : memref<100x4xf64, #gpu.address_space<workgroup>>
        %dx = arith.subf %px, %x : f64
        %dy = arith.subf %py, %y : f64
        %dz = arith.subf %pz, %z : f64
        %along_x = math.fma %dx, %dx, %softening : f64
        %along_xy = math.fma %dy, %dy, %along_x : f64
        %squared = math.fma %dz, %dz, %along_xy : f64
        %inverse = math.rsqrt %squared : f64
        %inverse2 = arith.mulf %inverse, %inverse : f64
        %inverse3 = arith.mulf %inverse2, %inverse : f64
        %pull = arith.mulf %mass, %inverse3 : f64
        %next_x = math.fma %dx, %pull, %ax : f64
        %next_y = math.fma %dy, %pull, %ay : f64
        %next_z = math.fma %dz, %pull, %az : f64
        scf.yield %next_x, %next_y, %next_z : f64, f64, f64
      }
      gpu.barrier
      scf.yield %partial#0, %partial#1, %partial#2 : f64, f64, f64
    }
    %out_x = arith.truncf %total#0 : f64 to f32
    %out_y = arith.truncf %total#1 : f64 to f32
    %out_z = arith.truncf %total#2 : f64 to f32
    memref.store %out_x, %out[%i, %c0] : memref<?x3xf32>
    memref.store %out_y, %out[%i, %c1] : memref<?x3xf32>
    memref.store %out_z, %out[%i, %c2] : memref<?x3xf32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1200 = arith.constant 1200 : index
  %c4800 = arith.constant 4800 : index
  %i1 = arith.constant 1 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 5 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %bodies_low = arith.constant 0.0 : f32
  %bodies_span = arith.constant 1.0 : f32
  %n = call @at_run_time(%c1200) : (index) -> index
  %bodies_flat = call @fill_f32(%c4800, %i1, %bodies_low, %bodies_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %bodies = memref.reinterpret_cast %bodies_flat to offset: [0], sizes: [%n, 4], strides: [4, 1]
      : memref<?xf32> to memref<?x4xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<3600xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [%n, 3], strides: [3, 1]
      : memref<3600xf32> to memref<?x3xf32>

  call @nbody(%bodies, %out) : (memref<?x4xf32>, memref<?x3xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @nbody(%bodies, %out) : (memref<?x4xf32>, memref<?x3xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<3600xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %bodies_flat : memref<?xf32>
  %d2 = gpu.dealloc async [%d1] %out_flat : memref<3600xf32>
  gpu.wait [%d2]
  return
}

// Returns n by way of device memory, so that the compiler cannot fold it.
func.func @at_run_time(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %sent = memref.alloca() : memref<1xindex>
  %received = memref.alloca() : memref<1xindex>
  memref.store %n, %sent[%c0] : memref<1xindex>
  %t0 = gpu.wait async
  %device, %t1 = gpu.alloc async [%t0] () : memref<1xindex>
  %t2 = gpu.memcpy async [%t1] %device, %sent : memref<1xindex>, memref<1xindex>
  %t3 = gpu.memcpy async [%t2] %received, %device : memref<1xindex>, memref<1xindex>
  %t4 = gpu.dealloc async [%t3] %device : memref<1xindex>
  gpu.wait [%t4]
  %same = memref.load %received[%c0] : memref<1xindex>
  return %same : index
}

// 24 well-mixed bits from an index and a seed.
func.func @hash(%i: index, %seed: i32) -> i32 {
  %k0 = arith.constant 0x9E3779B9 : i32
  %k1 = arith.constant 0x85EBCA6B : i32
  %k2 = arith.constant 0xC2B2AE35 : i32
  %i8 = arith.constant 8 : i32
  %i15 = arith.constant 15 : i32
  %n = arith.index_cast %i : index to i32
  %a = arith.muli %seed, %k0 : i32
  %b = arith.addi %n, %a : i32
  %c = arith.muli %b, %k1 : i32
  %d = arith.shrui %c, %i15 : i32
  %e = arith.xori %c, %d : i32
  %f = arith.muli %e, %k2 : i32
  %h = arith.shrui %f, %i8 : i32
  return %h : i32
}

// A device buffer holding low + span * hash(i) / 2^24.
func.func @fill_f32(%n: index, %seed: i32, %low: f32, %span: f32) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unit = arith.constant 0x33800000 : f32
  %host = memref.alloc(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %h = func.call @hash(%i, %seed) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f32
    %u = arith.mulf %f, %unit : f32
    %v = math.fma %span, %u, %low : f32
    memref.store %v, %host[%i] : memref<?xf32>
  }
  %t0 = gpu.wait async
  %device, %t1 = gpu.alloc async [%t0] (%n) : memref<?xf32>
  %t2 = gpu.memcpy async [%t1] %device, %host : memref<?xf32>, memref<?xf32>
  gpu.wait [%t2]
  memref.dealloc %host : memref<?xf32>
  return %device : memref<?xf32>
}

// The sum of out[i] * (hash(i) - 2^23) / 2^23: signed weights, so that one wrong element shows.
func.func @checksum(%device: memref<3600xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3600 = arith.constant 3600 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<3600xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<3600xf32>, memref<3600xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c3600 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<3600xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<3600xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
