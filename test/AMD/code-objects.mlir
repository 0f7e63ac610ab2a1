// A code object needs ROCm's device libraries only for printf and some math, and has no undefined symbol.

// DEFINE: %{build} = env ROCM_PATH=%t.none heddle build --target hip --emit hsaco %s -o %t.hsaco --arch
// DEFINE: %{check} = llvm-readelf --notes --dyn-syms %t.hsaco | FileCheck %s --implicit-check-not='GLOBAL DEFAULT UND'
// RUN: %{build} gfx90a && %{check} -DARCH=gfx90a -DLANES=64
// RUN: %{build} gfx942 && %{check} -DARCH=gfx942 -DLANES=64
// RUN: %{build} gfx1100 && %{check} -DARCH=gfx1100 -DLANES=32

// CHECK: softmax.kd
// CHECK: .max_flat_workgroup_size: 1024
// CHECK: .wavefront_size: [[LANES]]
// CHECK: amdhsa.target: amdgcn-amd-amdhsa--[[ARCH]]
gpu.module @kernels {
  memref.global constant @table : memref<2xf32> = dense<[1.0, 2.0]>

  gpu.func @softmax(%data: memref<?xf32>, %n: index) private(%own: memref<64xf32, 5>) kernel {
    %t = gpu.thread_id x
    %threads = gpu.block_dim x
    %blocks = gpu.grid_dim y
    %i = arith.divui %threads, %blocks : index
    %x = memref.load %data[%t] : memref<?xf32>
    memref.store %x, %own[%n] : memref<64xf32, 5>
    %y = memref.load %own[%i] : memref<64xf32, 5>
    %table = memref.get_global @table : memref<2xf32>
    %z = memref.load %table[%n] : memref<2xf32>
    %larger = arith.maxnumf %y, %z : f32
    %e = math.exp %larger : f32
    %sum = gpu.all_reduce add %e uniform {} : (f32) -> f32
    %share = arith.divf %e, %sum : f32
    memref.store %share, %data[%t] : memref<?xf32>
    gpu.return
  }
}

// RUN: not heddle build --target hip --arch gfx803 %s -o - 2>&1 | grep 'expected one of gfx90a'
