// Which math ops become inline code, and which become calls.

// RUN: heddle-opt --heddle-lower-math=isa=avx512f %s | FileCheck %s --check-prefixes=CHECK,FMA,AVX512 --implicit-check-not=heddle.call
// RUN: heddle-opt --heddle-lower-math=isa=avx2 %s | FileCheck %s --check-prefixes=CHECK,FMA,AVX2 --implicit-check-not=heddle.call
// RUN: heddle-opt --heddle-lower-math=isa=advsimd %s | FileCheck %s --check-prefixes=CHECK,FMA,NEON --implicit-check-not=heddle.call
// RUN: heddle-opt --heddle-lower-math=isa=sse2 %s | FileCheck %s --check-prefixes=CHECK,SSE2

!singles = vector<4xf32>
!doubles = vector<2xf64>

gpu.module @kernels {
  // CHECK-LABEL: func @singles
  // AVX512: llvm.x86.avx512.mask.scalef.ps.512
  // AVX2: llvm.x86.avx2.permps
  // NEON: llvm.aarch64.neon.tbl2
  // FMA-NOT: math.{{exp|log|sinh|cosh|tanh|erf|atan|powf}}
  // SSE2: heddle.call "Sleef_expf4_u10sse2"
  func.func @singles(%x: !singles) -> !singles {
    %0 = math.exp %x : !singles
    %1 = math.exp2 %0 : !singles
    %2 = math.expm1 %1 : !singles
    %3 = math.log %2 : !singles
    %4 = math.log2 %3 : !singles
    %5 = math.log10 %4 : !singles
    %6 = math.log1p %5 : !singles
    %7 = math.sinh %6 : !singles
    %8 = math.cosh %7 : !singles
    %9 = math.tanh %8 : !singles
    %10 = math.erf %9 : !singles
    %11 = math.erfc %10 : !singles
    %12 = math.atan %11 : !singles
    %13 = math.atan2 %12, %x : !singles
    %14 = math.powf %13, %x : !singles
    return %14 : !singles
  }

  // CHECK-LABEL: func @doubles
  // FMA: math.fma
  func.func @doubles(%x: !doubles) -> !doubles {
    %0 = math.exp %x : !doubles
    %1 = math.log %0 : !doubles
    return %1 : !doubles
  }

  // CHECK-LABEL: func @half
  // CHECK: arith.extf
  // FMA: math.fma
  // CHECK: arith.truncf
  func.func @half(%x: f16) -> f16 {
    %0 = math.exp %x : f16
    return %0 : f16
  }

  // Only huge operands reach SLEEF, and poison does not reach the branch.
  // CHECK-LABEL: func @rare
  // FMA: llvm.freeze
  // FMA: vector.reduction <or>
  // FMA: scf.if
  // FMA: heddle.call "Sleef_finz_sinf
  // FMA: arith.select
  func.func @rare(%x: !singles) -> !singles {
    %0 = math.sin %x : !singles
    return %0 : !singles
  }

  // CHECK-LABEL: func @library
  // CHECK: heddle.call "Sleef_asinf
  func.func @library(%x: !singles) -> !singles {
    %0 = math.asin %x : !singles
    return %0 : !singles
  }

  // CHECK-LABEL: func @known_power
  // CHECK-NOT: math.fpowi
  // CHECK: arith.mulf
  func.func @known_power(%x: !singles) -> !singles {
    %three = arith.constant dense<3> : vector<4xi32>
    %0 = math.fpowi %x, %three : !singles, vector<4xi32>
    return %0 : !singles
  }
}

// CHECK-LABEL: func @host
// CHECK: heddle.call "expf"
func.func @host(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  return %0 : f32
}
