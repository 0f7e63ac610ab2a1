// binary_search: the lower bound of 40,000 keys among 100,000 sorted integers, one thread per key.
// Blocks of 250 threads. Both counts are known only at run time.

func.func @binary_search(%sorted: memref<?xi32>, %keys: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c250 = arith.constant 250 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %n = memref.dim %sorted, %c0 : memref<?xi32>
  %n32 = arith.index_cast %n : index to i32
  %count = memref.dim %keys, %c0 : memref<?xi32>
  %blocks = arith.ceildivui %count, %c250 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c250, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %sx : index
    %i = arith.addi %base, %tx : index
    %inside = arith.cmpi ult, %i, %count : index
    scf.if %inside {
      %key = memref.load %keys[%i] : memref<?xi32>
      %found:2 = scf.while (%low = %i0, %high = %n32) : (i32, i32) -> (i32, i32) {
        %open = arith.cmpi slt, %low, %high : i32
        scf.condition(%open) %low, %high : i32, i32
      } do {
      ^bb0(%low: i32, %high: i32):
        %both = arith.addi %low, %high : i32
        %middle = arith.shrsi %both, %i1 : i32
        %at = arith.index_cast %middle : i32 to index
        %v = memref.load %sorted[%at] : memref<?xi32>
        %less = arith.cmpi slt, %v, %key : i32
        %next:2 = scf.if %less -> (i32, i32) {
          %after = arith.addi %middle, %i1 : i32
          scf.yield %after, %high : i32, i32
        } else {
          scf.yield %low, %middle : i32, i32
        }
        scf.yield %next#0, %next#1 : i32, i32
      }
      memref.store %found#0, %out[%i] : memref<?xi32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40000 = arith.constant 40000 : index
  %c100000 = arith.constant 100000 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i4 = arith.constant 4 : i32
  %i400000 = arith.constant 400000 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 8 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %n = call @at_run_time(%c100000) : (index) -> index
  %count = call @at_run_time(%c40000) : (index) -> index
  %sorted_flat = call @fill_i32(%c100000, %i1, %i4, %i4) : (index, i32, i32, i32) -> memref<?xi32>
  %sorted = memref.reinterpret_cast %sorted_flat to offset: [0], sizes: [%n], strides: [1]
      : memref<?xi32> to memref<?xi32>
  %keys_flat = call @fill_i32(%c40000, %i2, %i0, %i400000) : (index, i32, i32, i32) -> memref<?xi32>
  %keys = memref.reinterpret_cast %keys_flat to offset: [0], sizes: [%count], strides: [1]
      : memref<?xi32> to memref<?xi32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<40000xi32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [%count], strides: [1]
      : memref<40000xi32> to memref<?xi32>

  call @binary_search(%sorted, %keys, %out) : (memref<?xi32>, memref<?xi32>, memref<?xi32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @binary_search(%sorted, %keys, %out)
          : (memref<?xi32>, memref<?xi32>, memref<?xi32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<40000xi32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %sorted_flat : memref<?xi32>
  %d2 = gpu.dealloc async [%d1] %keys_flat : memref<?xi32>
  %d3 = gpu.dealloc async [%d2] %out_flat : memref<40000xi32>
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
func.func @checksum(%device: memref<40000xi32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40000 = arith.constant 40000 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<40000xi32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<40000xi32>, memref<40000xi32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c40000 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<40000xi32>
    %x = arith.sitofp %v : i32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<40000xi32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
