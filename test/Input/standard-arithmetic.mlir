// The scalar ops of the old standard dialect.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

func @integers(%a: i32, %b: i32, %c: i1) {
  // CHECK: = arith.addi %a, %b : i32
  %addi = addi %a, %b : i32
  // CHECK: = arith.subi %a, %b : i32
  %subi = subi %a, %b : i32
  // CHECK: = arith.muli %a, %b : i32
  %muli = muli %a, %b : i32
  // CHECK: = arith.maxsi %a, %b : i32
  %maxsi = maxsi %a, %b : i32
  // CHECK: = arith.maxui %a, %b : i32
  %maxui = maxui %a, %b : i32
  // CHECK: = arith.minsi %a, %b : i32
  %minsi = minsi %a, %b : i32
  // CHECK: = arith.minui %a, %b : i32
  %minui = minui %a, %b : i32
  // CHECK: = arith.andi %a, %b : i32
  %and = and %a, %b : i32
  // CHECK: = arith.ori %a, %b : i32
  %or = or %a, %b : i32
  // CHECK: = arith.xori %a, %b : i32
  %xor = xor %a, %b : i32
  // CHECK: = arith.ceildivsi %a, %b : i32
  %ceildivi_signed = ceildivi_signed %a, %b : i32
  // CHECK: = arith.floordivsi %a, %b : i32
  %floordivi_signed = floordivi_signed %a, %b : i32
  // CHECK: = arith.divsi %a, %b : i32
  %divi_signed = divi_signed %a, %b : i32
  // CHECK: = arith.divui %a, %b : i32
  %divi_unsigned = divi_unsigned %a, %b : i32
  // CHECK: = arith.remsi %a, %b : i32
  %remi_signed = remi_signed %a, %b : i32
  // CHECK: = arith.remui %a, %b : i32
  %remi_unsigned = remi_unsigned %a, %b : i32
  // CHECK: = arith.divsi %a, %b : i32
  %divis = divis %a, %b : i32
  // CHECK: = arith.divui %a, %b : i32
  %diviu = diviu %a, %b : i32
  // CHECK: = arith.remsi %a, %b : i32
  %remis = remis %a, %b : i32
  // CHECK: = arith.remui %a, %b : i32
  %remiu = remiu %a, %b : i32
  // CHECK: = arith.shli %a, %b : i32
  %shift_left = shift_left %a, %b : i32
  // CHECK: = arith.shrsi %a, %b : i32
  %shift_right_signed = shift_right_signed %a, %b : i32
  // CHECK: = arith.shrui %a, %b : i32
  %shift_right_unsigned = shift_right_unsigned %a, %b : i32
  // CHECK: = arith.cmpi slt, %a, %b : i32
  %less = cmpi "slt", %a, %b : i32
  // CHECK: = arith.cmpi eq, %a, %b : i32
  %same = cmpi eq, %a, %b : i32
  // CHECK: = arith.select %c, %a, %b : i32
  %pick = select %c, %a, %b : i32
  // CHECK: = arith.constant 1 : i1
  %true = constant 1 : i1
  // CHECK: %prefixed = arith.addi %a, %b : i32
  %prefixed = std.addi %a, %b : i32
  // CHECK: = "arith.addi"(%a, %b)
  %quoted = "std.addi"(%a, %b) : (i32, i32) -> i32
  // CHECK: = "arith.cmpi"(%a, %b) {predicate = 4 : i64}
  %above = "std.cmpi"(%a, %b) {predicate = 4 : i64} : (i32, i32) -> i1
  // CHECK: = "arith.constant"() {value = 7 : i32}
  %seven = "std.constant"() {value = 7 : i32} : () -> i32
  // CHECK: = arith.addui_extended %a, %b
  %sum, %carry = arith.addui_carry %a, %b : i32, i1
  // CHECK: arith.subi %b, %a : i32
  subi %b, %a : i32
  return
}

func @floats(%a: f32, %b: f32) {
  // CHECK: = arith.addf %a, %b : f32
  %addf = addf %a, %b : f32
  // CHECK: = arith.subf %a, %b : f32
  %subf = subf %a, %b : f32
  // CHECK: = arith.mulf %a, %b : f32
  %mulf = mulf %a, %b : f32
  // CHECK: = arith.divf %a, %b : f32
  %divf = divf %a, %b : f32
  // CHECK: = arith.remf %a, %b : f32
  %remf = remf %a, %b : f32
  // CHECK: = arith.maximumf %a, %b : f32
  %maxf = maxf %a, %b : f32
  // CHECK: = arith.minimumf %a, %b : f32
  %minf = minf %a, %b : f32
  // CHECK: = arith.maximumf %a, %b : f32
  %arith.maxf = arith.maxf %a, %b : f32
  // CHECK: = arith.minimumf %a, %b : f32
  %arith.minf = arith.minf %a, %b : f32
  // CHECK: = math.atan2 %a, %b : f32
  %atan2 = atan2 %a, %b : f32
  // CHECK: = math.copysign %a, %b : f32
  %copysign = copysign %a, %b : f32
  // CHECK: = math.powf %a, %b : f32
  %powf = powf %a, %b : f32
  // CHECK: = arith.negf %a : f32
  %negf = negf %a : f32
  // CHECK: = math.ceil %a : f32
  %ceilf = ceilf %a : f32
  // CHECK: = math.floor %a : f32
  %floorf = floorf %a : f32
  // CHECK: = math.absf %a : f32
  %math.abs = math.abs %a : f32
  // CHECK: = math.absf %a : f32
  %absf = absf %a : f32
  // CHECK: = math.atan %a : f32
  %atan = atan %a : f32
  // CHECK: = math.cos %a : f32
  %cos = cos %a : f32
  // CHECK: = math.exp %a : f32
  %exp = exp %a : f32
  // CHECK: = math.exp2 %a : f32
  %exp2 = exp2 %a : f32
  // CHECK: = math.log %a : f32
  %log = log %a : f32
  // CHECK: = math.log10 %a : f32
  %log10 = log10 %a : f32
  // CHECK: = math.log1p %a : f32
  %log1p = log1p %a : f32
  // CHECK: = math.log2 %a : f32
  %log2 = log2 %a : f32
  // CHECK: = math.rsqrt %a : f32
  %rsqrt = rsqrt %a : f32
  // CHECK: = math.sin %a : f32
  %sin = sin %a : f32
  // CHECK: = math.sqrt %a : f32
  %sqrt = sqrt %a : f32
  // CHECK: = math.tanh %a : f32
  %tanh = tanh %a : f32
  // CHECK: = math.fma %a, %b, %a : f32
  %fma = fmaf %a, %b, %a : f32
  // CHECK: = arith.cmpf olt, %a, %b : f32
  %less = cmpf "olt", %a, %b : f32
  return
}

func @casts(%i: i32, %f: f32) {
  // CHECK: = arith.bitcast %i : i32 to f32
  %bitcast = bitcast %i : i32 to f32
  // CHECK: = arith.sitofp %i : i32 to f32
  %sitofp = sitofp %i : i32 to f32
  // CHECK: = arith.uitofp %i : i32 to f32
  %uitofp = uitofp %i : i32 to f32
  // CHECK: = arith.fptosi %f : f32 to i32
  %fptosi = fptosi %f : f32 to i32
  // CHECK: = arith.fptoui %f : f32 to i32
  %fptoui = fptoui %f : f32 to i32
  // CHECK: = arith.extsi %i : i32 to i64
  %sexti = sexti %i : i32 to i64
  // CHECK: = arith.extui %i : i32 to i64
  %zexti = zexti %i : i32 to i64
  // CHECK: = arith.trunci %i : i32 to i8
  %trunci = trunci %i : i32 to i8
  // CHECK: = arith.index_cast %i : i32 to index
  %index_cast = index_cast %i : i32 to index
  // CHECK: = arith.extf %f : f32 to f64
  %fpext = fpext %f : f32 to f64
  // CHECK: = arith.truncf %f : f32 to f16
  %fptrunc = fptrunc %f : f32 to f16
  return
}

func @complex(%f: f32) {
  // CHECK: = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %a = constant [1.0 : f32, 2.0 : f32] : complex<f32>
  // CHECK: = complex.create %f, %f
  %b = create_complex %f, %f : complex<f32>
  // CHECK: = complex.add %a, %b : complex<f32>
  %addcf = addcf %a, %b : complex<f32>
  // CHECK: = complex.sub %a, %b : complex<f32>
  %subcf = subcf %a, %b : complex<f32>
  // CHECK: = complex.re %a : complex<f32>
  %re = re %a : complex<f32>
  // CHECK: = complex.im %a : complex<f32>
  %im = im %a : complex<f32>
  return
}
