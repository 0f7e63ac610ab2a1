// spmv: a 30,000 x 30,000 sparse matrix in CSR form times a vector, one thread per row.
// Rows hold 1 to 31 entries at random columns. The row count is known only at run time.

func.func @spmv(%starts: memref<?xi32>, %columns: memref<?xi32>, %values: memref<?xf32>,
                %x: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %i1 = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %out, %c0 : memref<?xf32>
  %blocks = arith.ceildivui %n, %c128 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %sx : index
    %row = arith.addi %base, %tx : index
    %inside = arith.cmpi ult, %row, %n : index
    scf.if %inside {
      %next_row = arith.addi %row, %c1 : index
      %begin = memref.load %starts[%row] : memref<?xi32>
      %end = memref.load %starts[%next_row] : memref<?xi32>
      %dot = scf.for %j = %begin to %end step %i1 iter_args(%acc = %zero) -> f32 : i32 {
        %entry = arith.index_cast %j : i32 to index
        %col32 = memref.load %columns[%entry] : memref<?xi32>
        %col = arith.index_cast %col32 : i32 to index
        %a = memref.load %values[%entry] : memref<?xf32>
        %b = memref.load %x[%col] : memref<?xf32>
        %next = math.fma %a, %b, %acc : f32
        scf.yield %next : f32
      }
      memref.store %dot, %out[%row] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30000 = arith.constant 30000 : index
  %c30001 = arith.constant 30001 : index
  %c480016 = arith.constant 480016 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  %i4 = arith.constant 4 : i32
  %i16 = arith.constant 16 : i32
  %i30000 = arith.constant 30000 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 15 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %values_low = arith.constant -1.0 : f32
  %values_span = arith.constant 2.0 : f32
  %x_low = arith.constant -1.0 : f32
  %x_span = arith.constant 2.0 : f32
  %n = call @at_run_time(%c30000) : (index) -> index
  %bounds = call @at_run_time(%c30001) : (index) -> index
  %entries = call @at_run_time(%c480016) : (index) -> index
  %starts_flat = call @fill_i32(%c30001, %i1, %i16, %i16) : (index, i32, i32, i32) -> memref<?xi32>
  %starts = memref.reinterpret_cast %starts_flat to offset: [0], sizes: [%bounds], strides: [1]
      : memref<?xi32> to memref<?xi32>
  %columns_flat = call @fill_i32(%c480016, %i2, %i0, %i30000)
      : (index, i32, i32, i32) -> memref<?xi32>
  %columns = memref.reinterpret_cast %columns_flat to offset: [0], sizes: [%entries], strides: [1]
      : memref<?xi32> to memref<?xi32>
  %values_flat = call @fill_f32(%c480016, %i3, %values_low, %values_span)
      : (index, i32, f32, f32) -> memref<?xf32>
  %values = memref.reinterpret_cast %values_flat to offset: [0], sizes: [%entries], strides: [1]
      : memref<?xf32> to memref<?xf32>
  %x_flat = call @fill_f32(%c30000, %i4, %x_low, %x_span) : (index, i32, f32, f32) -> memref<?xf32>
  %x = memref.reinterpret_cast %x_flat to offset: [0], sizes: [%n], strides: [1]
      : memref<?xf32> to memref<?xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<30000xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [%n], strides: [1]
      : memref<30000xf32> to memref<?xf32>

  call @spmv(%starts, %columns, %values, %x, %out)
      : (memref<?xi32>, memref<?xi32>, memref<?xf32>, memref<?xf32>, memref<?xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @spmv(%starts, %columns, %values, %x, %out)
          : (memref<?xi32>, memref<?xi32>, memref<?xf32>, memref<?xf32>, memref<?xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<30000xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %starts_flat : memref<?xi32>
  %d2 = gpu.dealloc async [%d1] %columns_flat : memref<?xi32>
  %d3 = gpu.dealloc async [%d2] %values_flat : memref<?xf32>
  %d4 = gpu.dealloc async [%d3] %x_flat : memref<?xf32>
  %d5 = gpu.dealloc async [%d4] %out_flat : memref<30000xf32>
  gpu.wait [%d5]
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
func.func @checksum(%device: memref<30000xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30000 = arith.constant 30000 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<30000xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<30000xf32>, memref<30000xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c30000 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<30000xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<30000xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
