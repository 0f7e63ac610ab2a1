// convolution: a 5 x 5 filter over a 500 x 720 image padded with zeros, one thread per pixel.
// A block of 24 x 10 threads stages its tile and halo as f16 and accumulates in f32.

func.func @convolution(%image: memref<500x720xf32>, %filter: memref<5x5xf32>,
                       %out: memref<500x720xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  %c14 = arith.constant 14 : index
  %c24 = arith.constant 24 : index
  %c28 = arith.constant 28 : index
  %c30 = arith.constant 30 : index
  %c50 = arith.constant 50 : index
  %c500 = arith.constant 500 : index
  %c720 = arith.constant 720 : index
  %zero = arith.constant 0.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c30, %gy = %c50, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c24, %sy = %c10, %sz = %c1)
             workgroup(%tile : memref<14x28xf16, #gpu.address_space<workgroup>>) {
    %left = arith.muli %bx, %sx : index
    %top = arith.muli %by, %sy : index
    %halo_left = arith.subi %left, %c2 : index
    %halo_top = arith.subi %top, %c2 : index
    scf.for %y = %ty to %c14 step %sy {
      scf.for %x = %tx to %c28 step %sx {
        %r = arith.addi %halo_top, %y : index
        %c = arith.addi %halo_left, %x : index
        %below_top = arith.cmpi sge, %r, %c0 : index
        %above_bottom = arith.cmpi slt, %r, %c500 : index
        %after_left = arith.cmpi sge, %c, %c0 : index
        %before_right = arith.cmpi slt, %c, %c720 : index
        %row_inside = arith.andi %below_top, %above_bottom : i1
        %col_inside = arith.andi %after_left, %before_right : i1
        %inside = arith.andi %row_inside, %col_inside : i1
        %pixel = scf.if %inside -> f32 {
          %v = memref.load %image[%r, %c] : memref<500x720xf32>
          scf.yield %v : f32
        } else {
          scf.yield %zero : f32
        }
        %narrow = arith.truncf %pixel : f32 to f16
        memref.store %narrow, %tile[%y, %x] : memref<14x28xf16, #gpu.address_space<workgroup>>
      }
    }
    gpu.barrier
    %sum = scf.for %dy = %c0 to %c5 step %c1 iter_args(%outer = %zero) -> f32 {
      %y = arith.addi %ty, %dy : index
      %inner = scf.for %dx = %c0 to %c5 step %c1 iter_args(%acc = %outer) -> f32 {
        %x = arith.addi %tx, %dx : index
        %narrow = memref.load %tile[%y, %x] : memref<14x28xf16, #gpu.address_space<workgroup>>
        %pixel = arith.extf %narrow : f16 to f32
        %weight = memref.load %filter[%dy, %dx] : memref<5x5xf32>
        %next = math.fma %pixel, %weight, %acc : f32
        scf.yield %next : f32
      }
      scf.yield %inner : f32
    }
    %col = arith.addi %left, %tx : index
    %row = arith.addi %top, %ty : index
    memref.store %sum, %out[%row, %col] : memref<500x720xf32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c25 = arith.constant 25 : index
  %c360000 = arith.constant 360000 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 4 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %image_low = arith.constant -1.0 : f32
  %image_span = arith.constant 2.0 : f32
  %filter_low = arith.constant -1.0 : f32
  %filter_span = arith.constant 2.0 : f32
  %image_flat = call @fill_f32(%c360000, %i1, %image_low, %image_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %image = memref.reinterpret_cast %image_flat to offset: [0], sizes: [500, 720], strides: [720, 1]
      : memref<?xf32> to memref<500x720xf32>
  %filter_flat = call @fill_f32(%c25, %i2, %filter_low, %filter_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %filter = memref.reinterpret_cast %filter_flat to offset: [0], sizes: [5, 5], strides: [5, 1]
      : memref<?xf32> to memref<5x5xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<360000xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [500, 720], strides: [720, 1]
      : memref<360000xf32> to memref<500x720xf32>

  call @convolution(%image, %filter, %out)
      : (memref<500x720xf32>, memref<5x5xf32>, memref<500x720xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @convolution(%image, %filter, %out)
          : (memref<500x720xf32>, memref<5x5xf32>, memref<500x720xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<360000xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %image_flat : memref<?xf32>
  %d2 = gpu.dealloc async [%d1] %filter_flat : memref<?xf32>
  %d3 = gpu.dealloc async [%d2] %out_flat : memref<360000xf32>
  gpu.wait [%d3]
  return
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
func.func @checksum(%device: memref<360000xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c360000 = arith.constant 360000 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<360000xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<360000xf32>, memref<360000xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c360000 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<360000xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<360000xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
