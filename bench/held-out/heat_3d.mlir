// heat_3d: a seven-point diffusion step in f64 on 40 x 80 x 100 cells inside a layer of ghost cells.
// A block of 20 x 10 threads marches along z, with each plane's tile and halo in workgroup memory.

func.func @heat_3d(%x: memref<42x82x102xf32>, %out: memref<40x80x100xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %c19 = arith.constant 19 : index
  %c20 = arith.constant 20 : index
  %c21 = arith.constant 21 : index
  %c40 = arith.constant 40 : index
  %kept = arith.constant 0.4 : f64
  %shared = arith.constant 0.1 : f64
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c5, %gy = %c8, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c20, %sy = %c10, %sz = %c1)
             workgroup(%tile : memref<12x22xf64, #gpu.address_space<workgroup>>) {
    %left = arith.muli %bx, %sx : index
    %top = arith.muli %by, %sy : index
    %col = arith.addi %left, %tx : index
    %row = arith.addi %top, %ty : index
    %col1 = arith.addi %col, %c1 : index
    %col2 = arith.addi %col, %c2 : index
    %row1 = arith.addi %row, %c1 : index
    %row2 = arith.addi %row, %c2 : index
    %tx1 = arith.addi %tx, %c1 : index
    %tx2 = arith.addi %tx, %c2 : index
    %ty1 = arith.addi %ty, %c1 : index
    %ty2 = arith.addi %ty, %c2 : index
    %at_left = arith.cmpi eq, %tx, %c0 : index
    %at_right = arith.cmpi eq, %tx, %c19 : index
    %at_top = arith.cmpi eq, %ty, %c0 : index
    %at_bottom = arith.cmpi eq, %ty, %c9 : index
    %ghost32 = memref.load %x[%c0, %row1, %col1] : memref<42x82x102xf32>
    %first32 = memref.load %x[%c1, %row1, %col1] : memref<42x82x102xf32>
    %ghost = arith.extf %ghost32 : f32 to f64
    %first = arith.extf %first32 : f32 to f64
    %last:2 = scf.for %plane = %c0 to %c40 step %c1
        iter_args(%behind = %ghost, %centre = %first) -> (f64, f64) {
      %z = arith.addi %plane, %c1 : index
      %next_z = arith.addi %plane, %c2 : index
      %ahead32 = memref.load %x[%next_z, %row1, %col1] : memref<42x82x102xf32>
      %ahead = arith.extf %ahead32 : f32 to f64
      memref.store %centre, %tile[%ty1, %tx1] : memref<12x22xf64, #gpu.address_space<workgroup>>
      scf.if %at_left {
        %narrow = memref.load %x[%z, %row1, %col] : memref<42x82x102xf32>
        %wide = arith.extf %narrow : f32 to f64
        memref.store %wide, %tile[%ty1, %c0] : memref<12x22xf64, #gpu.address_space<workgroup>>
      }
      scf.if %at_right {
        %narrow = memref.load %x[%z, %row1, %col2] : memref<42x82x102xf32>
        %wide = arith.extf %narrow : f32 to f64
        memref.store %wide, %tile[%ty1, %c21] : memref<12x22xf64, #gpu.address_space<workgroup>>
      }
      scf.if %at_top {
        %narrow = memref.load %x[%z, %row, %col1] : memref<42x82x102xf32>
        %wide = arith.extf %narrow : f32 to f64
        memref.store %wide, %tile[%c0, %tx1] : memref<12x22xf64, #gpu.address_space<workgroup>>
      }
      scf.if %at_bottom {
        %narrow = memref.load %x[%z, %row2, %col1] : memref<42x82x102xf32>
        %wide = arith.extf %narrow : f32 to f64
        memref.store %wide, %tile[%c11, %tx1] : memref<12x22xf64, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      %w = memref.load %tile[%ty1, %tx] : memref<12x22xf64, #gpu.address_space<workgroup>>
      %e = memref.load %tile[%ty1, %tx2] : memref<12x22xf64, #gpu.address_space<workgroup>>
      %n = memref.load %tile[%ty, %tx1] : memref<12x22xf64, #gpu.address_space<workgroup>>
      %s = memref.load %tile[%ty2, %tx1] : memref<12x22xf64, #gpu.address_space<workgroup>>
      %along_x = arith.addf %w, %e : f64
      %along_y = arith.addf %n, %s : f64
      %along_z = arith.addf %behind, %ahead : f64
      %in_plane = arith.addf %along_x, %along_y : f64
      %around = arith.addf %in_plane, %along_z : f64
      %own = arith.mulf %kept, %centre : f64
      %mixed = math.fma %shared, %around, %own : f64
      %result = arith.truncf %mixed : f64 to f32
      memref.store %result, %out[%plane, %row, %col] : memref<40x80x100xf32>
      gpu.barrier
      scf.yield %centre, %ahead : f64, f64
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c351288 = arith.constant 351288 : index
  %i1 = arith.constant 1 : i32
  %repeats = arith.constant 10 : index
  %launches = arith.constant 8 : index
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %x_low = arith.constant -1.0 : f32
  %x_span = arith.constant 2.0 : f32
  %x_flat = call @fill_f32(%c351288, %i1, %x_low, %x_span) : (index, i32, f32, f32) -> memref<?xf32>
  %x = memref.reinterpret_cast %x_flat to offset: [0], sizes: [42, 82, 102], strides: [8364, 102, 1]
      : memref<?xf32> to memref<42x82x102xf32>
  %t0 = gpu.wait async
  %out_flat, %t1 = gpu.alloc async [%t0] () : memref<320000xf32>
  gpu.wait [%t1]
  %out = memref.reinterpret_cast %out_flat to offset: [0], sizes: [40, 80, 100],
      strides: [8000, 100, 1]
      : memref<320000xf32> to memref<40x80x100xf32>

  call @heat_3d(%x, %out) : (memref<42x82x102xf32>, memref<40x80x100xf32>) -> ()
  %best = scf.for %r = %c0 to %repeats step %c1 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    scf.for %l = %c0 to %launches step %c1 {
      func.call @heat_3d(%x, %out) : (memref<42x82x102xf32>, memref<40x80x100xf32>) -> ()
    }
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    scf.yield %least : f64
  }

  %sum = call @checksum(%out_flat) : (memref<320000xf32>) -> f64
  call @printF64(%sum) : (f64) -> ()
  call @printNewline() : () -> ()
  call @printF64(%best) : (f64) -> ()
  call @printNewline() : () -> ()
  %d0 = gpu.wait async
  %d1 = gpu.dealloc async [%d0] %x_flat : memref<?xf32>
  %d2 = gpu.dealloc async [%d1] %out_flat : memref<320000xf32>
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
func.func @checksum(%device: memref<320000xf32>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c320000 = arith.constant 320000 : index
  %i0 = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 8388608.0 : f64
  %host = memref.alloc() : memref<320000xf32>
  %t0 = gpu.wait async
  %t1 = gpu.memcpy async [%t0] %host, %device : memref<320000xf32>, memref<320000xf32>
  gpu.wait [%t1]
  %sum = scf.for %i = %c0 to %c320000 step %c1 iter_args(%acc = %zero) -> f64 {
    %v = memref.load %host[%i] : memref<320000xf32>
    %x = arith.extf %v : f32 to f64
    %h = func.call @hash(%i, %i0) : (index, i32) -> i32
    %f = arith.uitofp %h : i32 to f64
    %d = arith.subf %f, %half : f64
    %w = arith.divf %d, %half : f64
    %next = math.fma %x, %w, %acc : f64
    scf.yield %next : f64
  }
  memref.dealloc %host : memref<320000xf32>
  return %sum : f64
}

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
