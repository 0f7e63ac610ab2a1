// bitonic_sort: sorts each of 64 runs of 512 integers in workgroup memory, two keys per thread.
// 45 compare-and-swap steps with a barrier after each, and i32 index arithmetic.

func.func @bitonic_sort(%x: memref<64x512xi32>, %out: memref<64x512xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i512 = arith.constant 512 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1)
             workgroup(%keys : memref<512xi32, #gpu.address_space<workgroup>>) {
    %t = arith.index_cast %tx : index to i32
    %upper = arith.addi %tx, %c256 : index
    %first = memref.load %x[%bx, %tx] : memref<64x512xi32>
    %second = memref.load %x[%bx, %upper] : memref<64x512xi32>
    memref.store %first, %keys[%tx] : memref<512xi32, #gpu.address_space<workgroup>>
    memref.store %second, %keys[%upper] : memref<512xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %last_size = scf.while (%size = %i2) : (i32) -> i32 {
      %more = arith.cmpi sle, %size, %i512 : i32
      scf.condition(%more) %size : i32
    } do {
    ^bb0(%size: i32):
      %half = arith.shrsi %size, %i1 : i32
      %side = arith.andi %t, %half : i32
      %ascending = arith.cmpi eq, %side, %i0 : i32
      %last_stride = scf.while (%stride = %half) : (i32) -> i32 {
        %more = arith.cmpi sgt, %stride, %i0 : i32
        scf.condition(%more) %stride : i32
      } do {
      ^bb0(%stride: i32):
        %twice = arith.muli %t, %i2 : i32
        %mask = arith.subi %stride, %i1 : i32
        %within = arith.andi %t, %mask : i32
        %low32 = arith.subi %twice, %within : i32
        %high32 = arith.addi %low32, %stride : i32
        %low = arith.index_cast %low32 : i32 to index
        %high = arith.index_cast %high32 : i32 to index
        %a = memref.load %keys[%low] : memref<512xi32, #gpu.address_space<workgroup>>
        %b = memref.load %keys[%high] : memref<512xi32, #gpu.address_space<workgroup>>
        %greater = arith.cmpi sgt, %a, %b : i32
        %swap = arith.cmpi eq, %greater, %ascending : i1
        scf.if %swap {
          memref.store %b, %keys[%low] : memref<512xi32, #gpu.address_space<workgroup>>
          memref.store %a, %keys[%high] : memref<512xi32, #gpu.address_space<workgroup>>
        }
        gpu.barrier
        %next_stride = arith.shrsi %stride, %i1 : i32
        scf.yield %next_stride : i32
      }
      %next_size = arith.shli %size, %i1 : i32
      scf.yield %next_size : i32
    }
    %smaller = memref.load %keys[%tx] : memref<512xi32, #gpu.address_space<workgroup>>
    %larger = memref.load %keys[%upper] : memref<512xi32, #gpu.address_space<workgroup>>
    memref.store %smaller, %out[%bx, %tx] : memref<64x512xi32>
    memref.store %larger, %out[%bx, %upper] : memref<64x512xi32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32768 = arith.constant 32768 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i1000000 = arith.constant 1000000 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 4 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %x_flat = call @fill_i32(%c32768, %i1, %i0, %i1000000) : (index, i32, i32, i32) -> memref<?xi32>
  %x = memref.reinterpret_cast %x_flat to offset: [0], sizes: [64, 512], strides: [512, 1]
      : memref<?xi32> to memref<64x512xi32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<32768xi32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [64, 512], strides: [512, 1]
      : memref<32768xi32> to memref<64x512xi32>

  call @bitonic_sort(%x, %out) : (memref<64x512xi32>, memref<64x512xi32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @bitonic_sort(%x, %out) : (memref<64x512xi32>, memref<64x512xi32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<32768xi32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %x_flat : memref<?xi32>
  %d2 = gpu.dealloc async [%d1] %out_flat : memref<32768xi32>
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
func.func @checksum(%device: memref<32768xi32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32768 = arith.constant 32768 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<32768xi32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<32768xi32>, memref<32768xi32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c32768 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<32768xi32>
    %x = arith.sitofp %v : i32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<32768xi32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
