// --emit spirv needs no device, and no attribute in the program.

// REQUIRES: spirv-val
// RUN: heddle build --target vulkan --emit spirv %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Float64 --implicit-check-not=Int8
// RUN: heddle-opt %s --heddle-spirv=arch=subgroup=64 | grep 'spirv.module PhysicalStorageBuffer64'

// CHECK-DAG: OpCapability Float16
// CHECK-DAG: OpCapability StorageBuffer16BitAccess
// CHECK-DAG: OpEntryPoint GLCompute %scale "scale"
// CHECK-DAG: OpEntryPoint GLCompute %sum "sum"
// CHECK-DAG: OpExecutionModeId %scale LocalSizeId
// CHECK-DAG: OpExecutionMode %sum LocalSize 64 1 1
// CHECK-DAG: NoContraction
gpu.module @kernels {
  gpu.func @scale(%data: memref<?xf16>, %factor: f16) kernel {
    %i = gpu.global_id x
    %x = memref.load %data[%i] : memref<?xf16>
    %y = arith.mulf %x, %factor : f16
    memref.store %y, %data[%i] : memref<?xf16>
    gpu.return
  }

  gpu.func @sum(%data: memref<64xf32>) kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    %i = gpu.thread_id y
    %x = memref.load %data[%i] : memref<64xf32>
    %total = gpu.all_reduce add %x uniform {} : (f32) -> f32
    gpu.printf "%g\n", %total : f32
    gpu.return
  }
}

// RUN: not heddle build --target vulkan --arch lanes=8 %s -o - 2>&1 | grep 'is not a trait'
// RUN: not heddle build --target vulkan --emit ptx %s -o - 2>&1 | grep 'takes --emit spirv'
// RUN: %fails heddle build --target vulkan --arch no-shaderFloat16 %s -o - | grep 'needs shaderFloat16'
