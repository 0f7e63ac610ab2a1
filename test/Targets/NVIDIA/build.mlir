// A file of kernels alone builds, with no toolkit, to one file.

// DEFINE: %{build} = env CUDA_HOME=%t.none heddle build --target cuda %s

// RUN: %{build} -o %t.ptx && FileCheck %s --check-prefixes=CHECK,SM75 < %t.ptx
// SM75: .version 7.3
// SM75-NEXT: .target sm_75
// RUN: %{build} --arch sm_90 -o - | FileCheck %s --check-prefixes=CHECK,SM90
// SM90: .version 8.0
// SM90-NEXT: .target sm_90
// RUN: %{build} --arch sm_100a -o - | FileCheck %s --check-prefixes=CHECK,SM100
// SM100: .version 8.6
// SM100-NEXT: .target sm_100a

// RUN: %{build} --emit llvm -o - | grep 'define ptx_kernel' | count 2

// A build that fails leaves the old file.
// RUN: echo old > %t.cubin
// RUN: %fails %{build} --emit cubin -o %t.cubin | grep 'cannot find bin/ptxas .* pip'
// RUN: grep old %t.cubin

gpu.module @first {
  // CHECK: .entry largest(
  // CHECK: .reqntid 64, 1, 1
  // SM75: shfl.sync.bfly
  // SM90: redux.sync.max.s32
  // SM100: redux.sync.max.f32
  // CHECK: bar.sync
  // CHECK-NOT: bar.sync
  gpu.func @largest(%cell: memref<f32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %x = memref.load %cell[] : memref<f32>
    %most = gpu.all_reduce maxnumf %x uniform {} : (f32) -> f32
    memref.store %most, %cell[] : memref<f32>
    gpu.return
  }
}

gpu.module @second {
  // These need no libdevice, and nothing is fused unless the IR asks.
  // CHECK: .entry largest_1(
  // CHECK: .maxntid 1024, 1, 1
  // CHECK: sqrt.rn.f32
  // CHECK-NEXT: mul.rn.f32
  // CHECK-NEXT: add.rn.f32
  // CHECK-NEXT: div.rn.f32
  // CHECK-NEXT: max.f32
  // CHECK-NEXT: fma.rn.f32
  gpu.func @largest(%cell: memref<f32>) kernel {
    %x = memref.load %cell[] : memref<f32>
    %a = math.sqrt %x : f32
    %b = arith.mulf %a, %x : f32
    %c = arith.addf %b, %x : f32
    %d = arith.divf %c, %x : f32
    %e = arith.maxnumf %d, %x : f32
    %f = math.fma %e, %x, %x : f32
    memref.store %f, %cell[] : memref<f32>
    gpu.return
  }
}
