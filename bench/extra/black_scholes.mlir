// black_scholes: call and put prices of 200,000 European options, one thread per option.
// A logarithm, a square root, an exponential and two error functions for each.

func.func @black_scholes(%spot: memref<200000xf32>, %strike: memref<200000xf32>,
                         %years: memref<200000xf32>, %out: memref<2x200000xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %c782 = arith.constant 782 : index
  %c200000 = arith.constant 200000 : index
  %half = arith.constant 0.5 : f32
  %root_half = arith.constant 0.70710678 : f32
  %volatility = arith.constant 0.3 : f32
  %minus_rate = arith.constant -0.02 : f32
  %drift = arith.constant 0.065 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c782, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %sx : index
    %i = arith.addi %base, %tx : index
    %inside = arith.cmpi ult, %i, %c200000 : index
    scf.if %inside {
      %s = memref.load %spot[%i] : memref<200000xf32>
      %k = memref.load %strike[%i] : memref<200000xf32>
      %t = memref.load %years[%i] : memref<200000xf32>
      %root_t = math.sqrt %t : f32
      %spread = arith.mulf %volatility, %root_t : f32
      %ratio = arith.divf %s, %k : f32
      %log_ratio = math.log %ratio : f32
      %growth = math.fma %drift, %t, %log_ratio : f32
      %d1 = arith.divf %growth, %spread : f32
      %d2 = arith.subf %d1, %spread : f32
      %z1 = arith.mulf %d1, %root_half : f32
      %z2 = arith.mulf %d2, %root_half : f32
      %e1 = math.erf %z1 : f32
      %e2 = math.erf %z2 : f32
      %n1 = math.fma %half, %e1, %half : f32
      %n2 = math.fma %half, %e2, %half : f32
      %exponent = arith.mulf %minus_rate, %t : f32
      %discount = math.exp %exponent : f32
      %present = arith.mulf %k, %discount : f32
      %cost = arith.mulf %present, %n2 : f32
      %minus_cost = arith.negf %cost : f32
      %call = math.fma %s, %n1, %minus_cost : f32
      %gap = arith.subf %call, %s : f32
      %put = math.fma %k, %discount, %gap : f32
      memref.store %call, %out[%c0, %i] : memref<2x200000xf32>
      memref.store %put, %out[%c1, %i] : memref<2x200000xf32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c200000 = arith.constant 200000 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 5 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %spot_low = arith.constant 5.0 : f32
  %spot_span = arith.constant 25.0 : f32
  %strike_low = arith.constant 1.0 : f32
  %strike_span = arith.constant 39.0 : f32
  %years_low = arith.constant 0.25 : f32
  %years_span = arith.constant 9.75 : f32
  %spot_flat = call @fill_f32(%c200000, %i1, %spot_low, %spot_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %spot = memref.cast %spot_flat : memref<?xf32> to memref<200000xf32>
  %strike_flat = call @fill_f32(%c200000, %i2, %strike_low, %strike_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %strike = memref.cast %strike_flat : memref<?xf32> to memref<200000xf32>
  %years_flat = call @fill_f32(%c200000, %i3, %years_low, %years_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %years = memref.cast %years_flat : memref<?xf32> to memref<200000xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<400000xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [2, 200000], strides: [200000, 1]
      : memref<400000xf32> to memref<2x200000xf32>

  call @black_scholes(%spot, %strike, %years, %out)
      : (memref<200000xf32>, memref<200000xf32>, memref<200000xf32>, memref<2x200000xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @black_scholes(%spot, %strike, %years, %out)
          : (memref<200000xf32>, memref<200000xf32>, memref<200000xf32>, memref<2x200000xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<400000xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %spot_flat : memref<?xf32>
  %d2 = gpu.dealloc async [%d1] %strike_flat : memref<?xf32>
  %d3 = gpu.dealloc async [%d2] %years_flat : memref<?xf32>
  %d4 = gpu.dealloc async [%d3] %out_flat : memref<400000xf32>
  gpu.wait [%d4]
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
func.func @checksum(%device: memref<400000xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c400000 = arith.constant 400000 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<400000xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<400000xf32>, memref<400000xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c400000 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<400000xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<400000xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
