// The SPIR-V attributes of Vulkan programs.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

// CHECK: spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<max_compute_workgroup_invocations = 64, max_compute_workgroup_size = [64, 8, 8]>>
module attributes {spv.target_env = #spv.target_env<#spv.vce<v1.0, [Shader], []>, {max_compute_workgroup_invocations = 64 : i32, max_compute_workgroup_size = dense<[64, 8, 8]> : vector<3xi32>}>} {
  // CHECK: NVIDIA:DiscreteGPU, #spirv.resource_limits<>>
  gpu.module @kernels attributes {spv.target_env = #spv.target_env<#spv.vce<v1.3, [Shader], []>, NVIDIA:DiscreteGPU, {}>} {
    // CHECK: {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>}
    gpu.func @a() kernel attributes {spv.entry_point_abi = {local_size = dense<[8, 2, 1]> : vector<3xi32>}} {
      gpu.return
    }
    // CHECK: {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>}
    gpu.func @b() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<local_size = dense<1> : vector<3xi32>>} {
      gpu.return
    }
  }
}
