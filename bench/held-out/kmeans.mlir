// kmeans: the nearest of 20 centres to each of 20,000 points with 12 features, one thread per point.
// Points are stored a feature at a time. All three sizes are known only at run time.

func.func @kmeans(%points: memref<?x?xf32>, %centres: memref<?x?xf32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c192 = arith.constant 192 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f32
  %infinity = arith.constant 0x7F800000 : f32
  %features = memref.dim %points, %c0 : memref<?x?xf32>
  %n = memref.dim %points, %c1 : memref<?x?xf32>
  %k = memref.dim %centres, %c0 : memref<?x?xf32>
  %blocks = arith.ceildivui %n, %c192 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c192, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %sx : index
    %i = arith.addi %base, %tx : index
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %best:2 = scf.for %c = %c0 to %k step %c1
          iter_args(%least = %infinity, %nearest = %i0) -> (f32, i32) {
        %distance = scf.for %f = %c0 to %features step %c1 iter_args(%acc = %zero) -> f32 {
          %p = memref.load %points[%f, %i] : memref<?x?xf32>
          %q = memref.load %centres[%c, %f] : memref<?x?xf32>
          %d = arith.subf %p, %q : f32
          %next = math.fma %d, %d, %acc : f32
          scf.yield %next : f32
        }
        %closer = arith.cmpf olt, %distance, %least : f32
        %label = arith.index_cast %c : index to i32
        %next_least = arith.select %closer, %distance, %least : f32
        %next_nearest = arith.select %closer, %label, %nearest : i32
        scf.yield %next_least, %next_nearest : f32, i32
      }
      memref.store %best#1, %out[%i] : memref<?xi32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %c20 = arith.constant 20 : index
  %c240 = arith.constant 240 : index
  %c20000 = arith.constant 20000 : index
  %c240000 = arith.constant 240000 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 8 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %points_low = arith.constant -1.0 : f32
  %points_span = arith.constant 2.0 : f32
  %centres_low = arith.constant -1.0 : f32
  %centres_span = arith.constant 2.0 : f32
  %n = call @at_run_time(%c20000) : (index) -> index
  %features = call @at_run_time(%c12) : (index) -> index
  %k = call @at_run_time(%c20) : (index) -> index
  %points_flat = call @fill_f32(%c240000, %i1, %points_low, %points_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %points = memref.reinterpret_cast %points_flat to offset: [0], sizes: [%features, %n],
      strides: [%n, 1]
      : memref<?xf32> to memref<?x?xf32>
  %centres_flat = call @fill_f32(%c240, %i2, %centres_low, %centres_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %centres = memref.reinterpret_cast %centres_flat to offset: [0], sizes: [%k, %features],
      strides: [%features, 1]
      : memref<?xf32> to memref<?x?xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<20000xi32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [%n], strides: [1]
      : memref<20000xi32> to memref<?xi32>

  call @kmeans(%points, %centres, %out) : (memref<?x?xf32>, memref<?x?xf32>, memref<?xi32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @kmeans(%points, %centres, %out)
          : (memref<?x?xf32>, memref<?x?xf32>, memref<?xi32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<20000xi32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %points_flat : memref<?xf32>
  %d2 = gpu.dealloc async [%d1] %centres_flat : memref<?xf32>
  %d3 = gpu.dealloc async [%d2] %out_flat : memref<20000xi32>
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

// The sum of out[i] * (hash(i) - 2^23) / 2^23: signed weights, so that one wrong element shows.
func.func @checksum(%device: memref<20000xi32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20000 = arith.constant 20000 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<20000xi32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<20000xi32>, memref<20000xi32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c20000 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<20000xi32>
    %x = arith.sitofp %v : i32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<20000xi32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
