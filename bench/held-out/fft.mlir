// fft: the Fourier transform of each of 256 rows of 256 complex floats, one block per row.
// Eight radix-2 Stockham stages in workgroup memory, with a table of twiddles made by the block.

func.func @fft(%x: memref<256x256x2xf32>, %out: memref<256x256x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  %turn = arith.constant -0.024543693 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c256, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1)
             workgroup(%re : memref<256xf32, #gpu.address_space<workgroup>>,
                       %im : memref<256xf32, #gpu.address_space<workgroup>>,
                       %cosines : memref<128xf32, #gpu.address_space<workgroup>>,
                       %sines : memref<128xf32, #gpu.address_space<workgroup>>) {
    %t32 = arith.index_cast %tx : index to i32
    %tf = arith.sitofp %t32 : i32 to f32
    %angle = arith.mulf %tf, %turn : f32
    %cos = math.cos %angle : f32
    %sin = math.sin %angle : f32
    memref.store %cos, %cosines[%tx] : memref<128xf32, #gpu.address_space<workgroup>>
    memref.store %sin, %sines[%tx] : memref<128xf32, #gpu.address_space<workgroup>>
    scf.for %part = %c0 to %c256 step %c128 {
      %j = arith.addi %part, %tx : index
      %real = memref.load %x[%bx, %j, %c0] : memref<256x256x2xf32>
      %imaginary = memref.load %x[%bx, %j, %c1] : memref<256x256x2xf32>
      memref.store %real, %re[%j] : memref<256xf32, #gpu.address_space<workgroup>>
      memref.store %imaginary, %im[%j] : memref<256xf32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    %upper = arith.addi %tx, %c128 : index
    scf.for %stage = %c0 to %c8 step %c1 {
      %span = arith.shli %c1, %stage : index
      %mask = arith.subi %span, %c1 : index
      %k = arith.andi %tx, %mask : index
      %shift = arith.subi %c7, %stage : index
      %twiddle = arith.shli %k, %shift : index
      %wr = memref.load %cosines[%twiddle] : memref<128xf32, #gpu.address_space<workgroup>>
      %wi = memref.load %sines[%twiddle] : memref<128xf32, #gpu.address_space<workgroup>>
      %ar = memref.load %re[%tx] : memref<256xf32, #gpu.address_space<workgroup>>
      %ai = memref.load %im[%tx] : memref<256xf32, #gpu.address_space<workgroup>>
      %br = memref.load %re[%upper] : memref<256xf32, #gpu.address_space<workgroup>>
      %bi = memref.load %im[%upper] : memref<256xf32, #gpu.address_space<workgroup>>
      %ii = arith.mulf %wi, %bi : f32
      %minus_ii = arith.negf %ii : f32
      %ir = arith.mulf %wi, %br : f32
      %pr = math.fma %wr, %br, %minus_ii : f32
      %pi = math.fma %wr, %bi, %ir : f32
      gpu.barrier
      %twice = arith.muli %tx, %c2 : index
      %low = arith.subi %twice, %k : index
      %high = arith.addi %low, %span : index
      %sum_r = arith.addf %ar, %pr : f32
      %sum_i = arith.addf %ai, %pi : f32
      %difference_r = arith.subf %ar, %pr : f32
      %difference_i = arith.subf %ai, %pi : f32
      memref.store %sum_r, %re[%low] : memref<256xf32, #gpu.address_space<workgroup>>
      memref.store %sum_i, %im[%low] : memref<256xf32, #gpu.address_space<workgroup>>
      memref.store %difference_r, %re[%high] : memref<256xf32, #gpu.address_space<workgroup>>
      memref.store %difference_i, %im[%high] : memref<256xf32, #gpu.address_space<workgroup>>
      gpu.barrier
    }
    scf.for %part = %c0 to %c256 step %c128 {
      %j = arith.addi %part, %tx : index
      %real = memref.load %re[%j] : memref<256xf32, #gpu.address_space<workgroup>>
      %imaginary = memref.load %im[%j] : memref<256xf32, #gpu.address_space<workgroup>>
      memref.store %real, %out[%bx, %j, %c0] : memref<256x256x2xf32>
      memref.store %imaginary, %out[%bx, %j, %c1] : memref<256x256x2xf32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c131072 = arith.constant 131072 : index
  %i1 = arith.constant 1 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 8 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %x_low = arith.constant -1.0 : f32
  %x_span = arith.constant 2.0 : f32
  %x_flat = call @fill_f32(%c131072, %i1, %x_low, %x_span) : (index, i32, f32, f32) -> memref<?xf32>
  %x = memref.reinterpret_cast %x_flat to offset: [0], sizes: [256, 256, 2], strides: [512, 2, 1]
      : memref<?xf32> to memref<256x256x2xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<131072xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [256, 256, 2],
      strides: [512, 2, 1]
      : memref<131072xf32> to memref<256x256x2xf32>

  call @fft(%x, %out) : (memref<256x256x2xf32>, memref<256x256x2xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @fft(%x, %out) : (memref<256x256x2xf32>, memref<256x256x2xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<131072xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %x_flat : memref<?xf32>
  %d2 = gpu.dealloc async [%d1] %out_flat : memref<131072xf32>
  gpu.wait [%d2]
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
func.func @checksum(%device: memref<131072xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c131072 = arith.constant 131072 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<131072xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<131072xf32>, memref<131072xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c131072 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<131072xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<131072xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
