// gelu: adds a bias to 400 rows of 768 f16 activations and applies the tanh form of GELU in f32.
// One thread per packed pair, with flat i32 indices. The sizes are known only at run time.
// Clearing the top exponent bit of each half keeps the random input finite.

func.func @gelu(%x: memref<?xi32>, %bias: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i16 = arith.constant 16 : i32
  %i256 = arith.constant 256 : i32
  %finite = arith.constant 0xBFFFBFFF : i32
  %half = arith.constant 0.5 : f32
  %linear = arith.constant 0.7978846 : f32
  %cubic = arith.constant 0.035677407 : f32
  %pairs = memref.dim %x, %c0 : memref<?xi32>
  %width = memref.dim %bias, %c0 : memref<?xf32>
  %pairs32 = arith.index_cast %pairs : index to i32
  %width32 = arith.index_cast %width : index to i32
  %blocks = arith.ceildivui %pairs, %c256 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %block = arith.index_cast %bx : index to i32
    %thread = arith.index_cast %tx : index to i32
    %base = arith.muli %block, %i256 : i32
    %i = arith.addi %base, %thread : i32
    %inside = arith.cmpi slt, %i, %pairs32 : i32
    scf.if %inside {
      %first = arith.muli %i, %i2 : i32
      %second = arith.addi %first, %i1 : i32
      %first_col = arith.remsi %first, %width32 : i32
      %second_col = arith.addi %first_col, %i1 : i32
      %pair = arith.index_cast %i : i32 to index
      %at0 = arith.index_cast %first : i32 to index
      %at1 = arith.index_cast %second : i32 to index
      %col0 = arith.index_cast %first_col : i32 to index
      %col1 = arith.index_cast %second_col : i32 to index
      %raw = memref.load %x[%pair] : memref<?xi32>
      %word = arith.andi %raw, %finite : i32
      %upper = arith.shrui %word, %i16 : i32
      %bits0 = arith.trunci %word : i32 to i16
      %narrow0 = arith.bitcast %bits0 : i16 to f16
      %wide0 = arith.extf %narrow0 : f16 to f32
      %bias0 = memref.load %bias[%col0] : memref<?xf32>
      %v0 = arith.addf %wide0, %bias0 : f32
      %square0 = arith.mulf %v0, %v0 : f32
      %slope0 = math.fma %cubic, %square0, %linear : f32
      %inner0 = arith.mulf %v0, %slope0 : f32
      %tanh0 = math.tanh %inner0 : f32
      %half0 = arith.mulf %half, %v0 : f32
      %y0 = math.fma %half0, %tanh0, %half0 : f32
      memref.store %y0, %out[%at0] : memref<?xf32>
      %bits1 = arith.trunci %upper : i32 to i16
      %narrow1 = arith.bitcast %bits1 : i16 to f16
      %wide1 = arith.extf %narrow1 : f16 to f32
      %bias1 = memref.load %bias[%col1] : memref<?xf32>
      %v1 = arith.addf %wide1, %bias1 : f32
      %square1 = arith.mulf %v1, %v1 : f32
      %slope1 = math.fma %cubic, %square1, %linear : f32
      %inner1 = arith.mulf %v1, %slope1 : f32
      %tanh1 = math.tanh %inner1 : f32
      %half1 = arith.mulf %half, %v1 : f32
      %y1 = math.fma %half1, %tanh1, %half1 : f32
      memref.store %y1, %out[%at1] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c768 = arith.constant 768 : index
  %c153600 = arith.constant 153600 : index
  %c307200 = arith.constant 307200 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i16777216 = arith.constant 16777216 : i32
  %i1640531527 = arith.constant 1640531527 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 10 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %bias_low = arith.constant -2.0 : f32
  %bias_span = arith.constant 4.0 : f32
  %pairs = call @at_run_time(%c153600) : (index) -> index
  %width = call @at_run_time(%c768) : (index) -> index
  %n = call @at_run_time(%c307200) : (index) -> index
  %x_flat = call @fill_i32(%c153600, %i1, %i1640531527, %i16777216)
      : (index, i32, i32, i32) -> memref<?xi32>
  %x = memref.reinterpret_cast %x_flat to offset: [0], sizes: [%pairs], strides: [1]
      : memref<?xi32> to memref<?xi32>
  %bias_flat = call @fill_f32(%c768, %i2, %bias_low, %bias_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %bias = memref.reinterpret_cast %bias_flat to offset: [0], sizes: [%width], strides: [1]
      : memref<?xf32> to memref<?xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<307200xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [%n], strides: [1]
      : memref<307200xf32> to memref<?xf32>

  call @gelu(%x, %bias, %out) : (memref<?xi32>, memref<?xf32>, memref<?xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @gelu(%x, %bias, %out) : (memref<?xi32>, memref<?xf32>, memref<?xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<307200xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %x_flat : memref<?xi32>
  %d2 = gpu.dealloc async [%d1] %bias_flat : memref<?xf32>
  %d3 = gpu.dealloc async [%d2] %out_flat : memref<307200xf32>
  gpu.wait [%d3]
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

// A device buffer holding step * i + hash(i) mod range.
func.func @fill_i32(%n: index, %seed: i32, %step: i32, %range: i32) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %host = memref.alloc(%n) : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %h = func.call @hash(%i, %seed) : (index, i32) -> i32
    %r = arith.remui %h, %range : i32
    %k = arith.index_cast %i : index to i32
    %base = arith.muli %step, %k : i32
    %v = arith.addi %base, %r : i32
    memref.store %v, %host[%i] : memref<?xi32>
  }
  %t0 = gpu.wait async
  %device, %t1 = gpu.alloc async [%t0] (%n) : memref<?xi32>
  %t2 = gpu.memcpy async [%t1] %device, %host : memref<?xi32>, memref<?xi32>
  gpu.wait [%t2]
  memref.dealloc %host : memref<?xi32>
  return %device : memref<?xi32>
}

// The sum of out[i] * (hash(i) - 2^23) / 2^23: signed weights, so that one wrong element shows.
func.func @checksum(%device: memref<307200xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c307200 = arith.constant 307200 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<307200xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<307200xf32>, memref<307200xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c307200 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<307200xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<307200xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
