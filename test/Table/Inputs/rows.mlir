// A program for make_table.py, and then its rows. Each computes %r in 64 threads.

func.func private @halve(%x: f32, %n: i32) -> f32 {
  %odd = arith.trunci %n : i32 to i1
  cf.cond_br %odd, ^early, ^late
^early:
  return %x : f32
^late:
  %half = arith.constant 0.5 : f32
  %y = arith.mulf %x, %half : f32
  return %y : f32
}

func.func private @recurse(%x: f32, %n: i32) -> f32 {
  %i1 = arith.constant 1 : i32
  %goesOn = arith.cmpi ugt, %n, %i1 : i32
  %y = scf.if %goesOn -> f32 {
    %less = arith.shrui %n, %i1 : i32
    %inner = func.call @recurse(%x, %less) : (f32, i32) -> f32
    %sum = arith.addf %inner, %x : f32
    scf.yield %sum : f32
  } else {
    scf.yield %x : f32
  }
  return %y : f32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %one = arith.constant 1.0 : f32
  %scale = arith.constant 128.0 : f32
  %shared = arith.constant 256 : i32
  %data = memref.alloc(%c256) : memref<?xf32>
  %halves = memref.alloc() : memref<256xf16>
  %out = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 256 {
    %small = affine.apply affine_map<(i) -> (i mod 7)>(%i)
    %word = arith.index_cast %small : index to i32
    %single = arith.sitofp %word : i32 to f32
    %half = arith.sitofp %word : i32 to f16
    affine.store %single, %data[%i] : memref<?xf32>
    affine.store %half, %halves[%i] : memref<256xf16>
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %shared {
    %n = arith.index_cast %t : index to i32
    %whole = arith.sitofp %n : i32 to f32
    %next = arith.addf %whole, %one : f32
    %x = arith.divf %next, %scale : f32
    // BODY
    memref.store %r, %out[%t] : memref<64xf32>
    gpu.terminator
  }
  affine.for %i = 0 to 64 {
    %result = affine.load %out[%i] : memref<64xf32>
    gpu.printf "%.3g ", %result : f32
  }
  return
}

// ROW: Ids and sizes
%block = gpu.block_dim x
%grid = gpu.grid_dim x
%lane = gpu.lane_id
%groups = gpu.num_subgroups : index
%all = affine.apply affine_map<(a, b, c, d) -> (a + b * 2 + c * 3 + d * 5)>(%block, %grid, %lane, %groups)
%word = arith.index_cast %all : index to i32
%r = arith.sitofp %word : i32 to f32

// ROW: Integers of 1 to 64 bits
%nibble = arith.trunci %n : i32 to i4
%square = arith.muli %nibble, %nibble : i4
%byte = arith.extsi %square : i4 to i8
%long = arith.extsi %byte : i8 to i64
%zeros = math.ctlz %long : i64
%odd = arith.ori %zeros, %long : i64
%three = arith.constant -3 : i64
%rest = arith.remsi %odd, %three : i64
%power = math.ipowi %three, %rest : i64
%both = arith.addi %power, %odd : i64
%short = arith.trunci %both : i64 to i16
%r = arith.sitofp %short : i16 to f32

// ROW: Wider integers
%wide = arith.extsi %n : i32 to i128
%shifted = arith.shli %wide, %wide : i128
%cube = arith.muli %shifted, %wide : i128
%back = arith.shrui %cube, %wide : i128
%word = arith.trunci %back : i128 to i32
%r = arith.sitofp %word : i32 to f32

// ROW: `f16`, `bf16`, `f32` and `f64`
%half = arith.truncf %x : f32 to f16
%square = arith.mulf %half, %half : f16
%double = arith.extf %square : f16 to f64
%root = math.sqrt %double : f64
%single = arith.truncf %root : f64 to f32
%brain = arith.truncf %single : f32 to bf16
%twice = arith.addf %brain, %brain : bf16
%r = arith.extf %twice : bf16 to f32

// ROW: `math` on `f32`
%s0 = arith.constant 0.0 : f32
%v1 = math.exp %x : f32
%s1 = arith.addf %s0, %v1 : f32
%v2 = math.exp2 %x : f32
%s2 = arith.addf %s1, %v2 : f32
%v3 = math.expm1 %x : f32
%s3 = arith.addf %s2, %v3 : f32
%v4 = math.log %x : f32
%s4 = arith.addf %s3, %v4 : f32
%v5 = math.log2 %x : f32
%s5 = arith.addf %s4, %v5 : f32
%v6 = math.log10 %x : f32
%s6 = arith.addf %s5, %v6 : f32
%v7 = math.log1p %x : f32
%s7 = arith.addf %s6, %v7 : f32
%v8 = math.sin %x : f32
%s8 = arith.addf %s7, %v8 : f32
%v9 = math.cos %x : f32
%s9 = arith.addf %s8, %v9 : f32
%v10 = math.tan %x : f32
%s10 = arith.addf %s9, %v10 : f32
%v11 = math.asin %x : f32
%s11 = arith.addf %s10, %v11 : f32
%v12 = math.acos %x : f32
%s12 = arith.addf %s11, %v12 : f32
%v13 = math.atan %x : f32
%s13 = arith.addf %s12, %v13 : f32
%v14 = math.atan2 %x, %x : f32
%s14 = arith.addf %s13, %v14 : f32
%v15 = math.sinh %x : f32
%s15 = arith.addf %s14, %v15 : f32
%v16 = math.cosh %x : f32
%s16 = arith.addf %s15, %v16 : f32
%v17 = math.tanh %x : f32
%s17 = arith.addf %s16, %v17 : f32
%v18 = math.asinh %x : f32
%s18 = arith.addf %s17, %v18 : f32
%v19 = math.atanh %x : f32
%s19 = arith.addf %s18, %v19 : f32
%v20 = math.erf %x : f32
%s20 = arith.addf %s19, %v20 : f32
%v21 = math.erfc %x : f32
%s21 = arith.addf %s20, %v21 : f32
%v22 = math.cbrt %x : f32
%s22 = arith.addf %s21, %v22 : f32
%v23 = math.rsqrt %x : f32
%s23 = arith.addf %s22, %v23 : f32
%v24 = math.powf %x, %x : f32
%s24 = arith.addf %s23, %v24 : f32
%r = arith.bitcast %s24 : f32 to f32

// ROW: `math` on `f64`: `exp`, `log`, `sin`, `cos`, `sinh`, `cosh` and their variants
%s0 = arith.constant 0.0 : f64
%v0 = arith.extf %x : f32 to f64
%v1 = math.exp %v0 : f64
%s1 = arith.addf %s0, %v1 : f64
%v2 = math.exp2 %v0 : f64
%s2 = arith.addf %s1, %v2 : f64
%v3 = math.expm1 %v0 : f64
%s3 = arith.addf %s2, %v3 : f64
%v4 = math.log %v0 : f64
%s4 = arith.addf %s3, %v4 : f64
%v5 = math.log2 %v0 : f64
%s5 = arith.addf %s4, %v5 : f64
%v6 = math.log10 %v0 : f64
%s6 = arith.addf %s5, %v6 : f64
%v7 = math.log1p %v0 : f64
%s7 = arith.addf %s6, %v7 : f64
%v8 = math.sin %v0 : f64
%s8 = arith.addf %s7, %v8 : f64
%v9 = math.cos %v0 : f64
%s9 = arith.addf %s8, %v9 : f64
%v10 = math.sinh %v0 : f64
%s10 = arith.addf %s9, %v10 : f64
%v11 = math.cosh %v0 : f64
%s11 = arith.addf %s10, %v11 : f64
%r = arith.truncf %s11 : f64 to f32

// ROW: `math` on `f64`: `pow`, `erf`, `cbrt`, `tan`, `tanh` and the inverse functions
%s0 = arith.constant 0.0 : f64
%v0 = arith.extf %x : f32 to f64
%v1 = math.powf %v0, %v0 : f64
%s1 = arith.addf %s0, %v1 : f64
%v2 = math.erf %v0 : f64
%s2 = arith.addf %s1, %v2 : f64
%v3 = math.cbrt %v0 : f64
%s3 = arith.addf %s2, %v3 : f64
%v4 = math.tan %v0 : f64
%s4 = arith.addf %s3, %v4 : f64
%v5 = math.tanh %v0 : f64
%s5 = arith.addf %s4, %v5 : f64
%v6 = math.asin %v0 : f64
%s6 = arith.addf %s5, %v6 : f64
%r = arith.truncf %s6 : f64 to f32

// ROW: `vector`
%pair = vector.load %data[%t] : memref<?xf32>, vector<2xf32>
%table = vector.outerproduct %pair, %pair : vector<2xf32>, vector<2xf32>
%row = vector.extract %table[1] : vector<2xf32> from vector<2x2xf32>
%r = vector.reduction <add>, %row : vector<2xf32> into f32

// ROW: `complex`
%z = complex.create %x, %one : complex<f32>
%square = complex.mul %z, %z : complex<f32>
%r = complex.re %square : complex<f32>

// ROW: Dynamic shapes and views
%part = memref.subview %data[%t] [%c64] [2] : memref<?xf32> to memref<?xf32, strided<[2], offset: ?>>
%r = memref.load %part[%t] : memref<?xf32, strided<[2], offset: ?>>

// ROW: Workgroup memory and barriers
%tile = memref.alloca() : memref<64xf32, #gpu.address_space<workgroup>>
memref.store %x, %tile[%t] : memref<64xf32, #gpu.address_space<workgroup>>
gpu.barrier
%r = memref.load %tile[%c1] : memref<64xf32, #gpu.address_space<workgroup>>

// ROW: Dynamic shared memory
%bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
%tile = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>>
    to memref<64xf32, #gpu.address_space<workgroup>>
memref.store %x, %tile[%t] : memref<64xf32, #gpu.address_space<workgroup>>
gpu.barrier
%r = memref.load %tile[%c1] : memref<64xf32, #gpu.address_space<workgroup>>

// ROW: `memref.alloca` of a static size
%own = memref.alloca() : memref<64xf32>
memref.store %x, %own[%t] : memref<64xf32>
%r = memref.load %own[%t] : memref<64xf32>

// ROW: `memref.alloca` of a dynamic size
%size = arith.addi %t, %c1 : index
%own = memref.alloca(%size) : memref<?xf32>
memref.store %x, %own[%t] : memref<?xf32>
%r = memref.load %own[%t] : memref<?xf32>

// ROW: `memref.alloc` in a kernel
%own = memref.alloc() : memref<64xf32>
memref.store %x, %own[%t] : memref<64xf32>
%r = memref.load %own[%t] : memref<64xf32>
memref.dealloc %own : memref<64xf32>

// ROW: Atomics
%half = arith.truncf %x : f32 to f16
%old = memref.atomic_rmw addf %one, %data[%c0] : (f32, memref<?xf32>) -> f32
%other = memref.atomic_rmw maximumf %half, %halves[%c1] : (f16, memref<256xf16>) -> f16
gpu.barrier
%sum = memref.load %data[%c0] : memref<?xf32>
%most = memref.load %halves[%c1] : memref<256xf16>
%wide = arith.extf %most : f16 to f32
%r = arith.addf %sum, %wide : f32

// ROW: Loops that poll memory
%isFirst = arith.cmpi eq, %t, %c0 : index
scf.if %isFirst {
  %old = memref.atomic_rmw assign %one, %data[%c0] : (f32, memref<?xf32>) -> f32
}
%seen = scf.while : () -> f32 {
  %flag = memref.load %data[%c0] : memref<?xf32>
  %waits = arith.cmpf une, %flag, %one : f32
  scf.condition(%waits) %flag : f32
} do {
^round(%unused: f32):
  scf.yield
}
%r = arith.addf %x, %seen : f32

// ROW: Calls, `cf` and early returns
%r = func.call @halve(%x, %n) : (f32, i32) -> f32

// ROW: Recursion
%r = func.call @recurse(%x, %n) : (f32, i32) -> f32

// ROW: `gpu.all_reduce`
%r = gpu.all_reduce add %x uniform {} : (f32) -> f32

// ROW: `gpu.subgroup_reduce`
%r = gpu.subgroup_reduce maxnumf %x : (f32) -> f32

// ROW: Shuffles, rotations and broadcasts
%width = arith.constant 7 : i32
%i1 = arith.constant 1 : i32
%up, %valid = gpu.shuffle up %x, %i1, %width : f32
%turned, %within = gpu.rotate %up, 3, 8 : f32
%r = gpu.subgroup_broadcast %turned, first_active_lane : f32

// ROW: Shuffles 32 lanes wide
%width = arith.constant 32 : i32
%i1 = arith.constant 1 : i32
%r, %valid = gpu.shuffle xor %x, %i1, %width : f32

// ROW: `subgroup_mma`, 8x8x8
%a = gpu.subgroup_mma_load_matrix %halves[%c0] {leadDimension = 16 : index}
    : memref<256xf16> -> !gpu.mma_matrix<8x8xf16, "AOp">
%b = gpu.subgroup_mma_load_matrix %halves[%c0] {leadDimension = 16 : index, transpose}
    : memref<256xf16> -> !gpu.mma_matrix<8x8xf16, "BOp">
%c = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<8x8xf32, "COp">
%d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<8x8xf16, "AOp">,
    !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf32, "COp">
gpu.subgroup_mma_store_matrix %d, %data[%c0] {leadDimension = 8 : index}
    : !gpu.mma_matrix<8x8xf32, "COp">, memref<?xf32>
gpu.barrier
%r = memref.load %data[%t] : memref<?xf32>

// ROW: `subgroup_mma`, 16x16x16
%a = gpu.subgroup_mma_load_matrix %halves[%c0] {leadDimension = 16 : index}
    : memref<256xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
%b = gpu.subgroup_mma_load_matrix %halves[%c0] {leadDimension = 16 : index, transpose}
    : memref<256xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
%c = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<16x16xf32, "COp">
%d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xf16, "AOp">,
    !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
gpu.subgroup_mma_store_matrix %d, %data[%c0] {leadDimension = 16 : index}
    : !gpu.mma_matrix<16x16xf32, "COp">, memref<?xf32>
gpu.barrier
%r = memref.load %data[%t] : memref<?xf32>

// ROW: `gpu.printf` and `cf.assert`
%isFirst = arith.cmpi eq, %t, %c0 : index
%fits = arith.cmpi ult, %t, %c64 : index
cf.assert %fits, "too many threads"
scf.if %isFirst {
  gpu.printf "%5.2f %ld\n", %x, %t : f32, index
}
%r = arith.negf %x : f32

// ROW: `nvvm` and `nvgpu`
%mask = arith.constant -1 : i32
%odd = arith.trunci %n : i32 to i1
%votes = nvvm.vote.sync ballot %mask, %odd -> i32
%r = arith.uitofp %votes : i32 to f32

// ROW: `llvm` arithmetic
%r = llvm.fadd %x, %one : f32
