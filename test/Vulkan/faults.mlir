// What a Vulkan device lacks is refused by name, and a fault is reported at its line.

// REQUIRES: vulkan
// DEFINE: %{run} = heddle run --target vulkan %s -e
// DEFINE: %{check} = FileCheck %s --check-prefix

// RUN: %fails %{run} doubles | %{check} ERF
func.func @doubles() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %t : index to i32
    %x = arith.sitofp %n : i32 to f64
    // ERF: :[[@LINE+1]]:10: error: Vulkan has no 'math.erf' for f64
    %y = math.erf %x : f64
    gpu.printf "%g", %y : f64
    gpu.terminator
  }
  return
}

// RUN: %fails env HEDDLE_VULKAN_TRAITS=no-shaderFloat64 %{run} root | %{check} DOUBLE
func.func @root() {
  %c1 = arith.constant 1 : index
  %data = gpu.alloc() : memref<1xf64>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // DOUBLE: :[[@LINE+1]]:10: error: this needs shaderFloat64, which the Vulkan device lacks
    %x = memref.load %data[%t] : memref<1xf64>
    %z = math.sqrt %x : f64
    memref.store %z, %data[%t] : memref<1xf64>
    gpu.terminator
  }
  return
}

// RUN: %fails env HEDDLE_VULKAN_TRAITS=no-storageBuffer8BitAccess %{run} bytes | %{check} BYTE
func.func @bytes() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %data = gpu.alloc() : memref<2xi8>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %t : index to i8
    // BYTE: :[[@LINE+1]]:5: error: this needs storageBuffer8BitAccess, which the Vulkan device lacks
    memref.store %n, %data[%t] : memref<2xi8>
    gpu.terminator
  }
  return
}

// RUN: %fails %{run} wide | %{check} LANES
func.func @wide() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %i1 = arith.constant 1 : i32
  %i32 = arith.constant 32 : i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %t : index to i32
    // LANES: :[[@LINE+1]]:22: error: 'gpu.shuffle' needs 32 lanes, but a subgroup has {{4|8|16}}
    %other, %valid = gpu.shuffle xor %n, %i1, %i32 : i32
    gpu.printf "%d", %other : i32
    gpu.terminator
  }
  return
}

// RUN: %fails env HEDDLE_VULKAN_TRAITS=mma=8x8x8:f16:f16:f32 %{run} matrix | %{check} SHAPE
func.func @matrix() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %data = gpu.alloc() : memref<16x16xf32>
  %one = arith.constant 1.0 : f32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    // SHAPE: :[[@LINE+2]]:13: error: the Vulkan device has no !gpu.mma_matrix<16x16xf32, "COp">
    // SHAPE: note: its products, as MxNxK:A:B:C, are {{.*}}8x8x8:f16:f16:f32
    %ones = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %ones, %data[%c0, %c0] {leadDimension = 16 : index}
        : !gpu.mma_matrix<16x16xf32, "COp">, memref<16x16xf32>
    gpu.terminator
  }
  return
}

// RUN: %fails %{run} divides | %{check} DIVIDE
func.func @divides() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    // DIVIDE: before 3
    gpu.printf "before %d\n", %t : index
    // DIVIDE: :[[@LINE+2]]:10: error: assertion failed in kernel 'divides_kernel': integer division by zero
    // DIVIDE: block: [0,0,0], thread: [0,0,0]
    %q = arith.divui %c4, %t : index
    gpu.printf "%d\n", %q : index
    gpu.terminator
  }
  return
}

// llvmpipe may end a long loop early. That must never give a wrong sum.
// RUN: sh -c '%{run} long 2>&1 || true' | %{check} LONG
func.func @long() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c100000 = arith.constant 100000 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    // LONG: {{^last 6385c31d37e31b0e$|error: .* llvmpipe cuts loops off}}
    %last = scf.for %i = %c0 to %c100000 step %c1 iter_args(%x = %t) -> index {
      %square = arith.muli %x, %x : index
      %next = arith.xori %square, %i : index
      scf.yield %next : index
    }
    gpu.printf "last %lx\n", %last : index
    gpu.terminator
  }
  return
}

// A driver on the CPU is taken only if it is named.
// RUN: heddle devices | grep '^vulkan *llvmpipe.*, on the CPU, subgroup='
// RUN: heddle run %s -e lanes | grep -x 32
// RUN: %{run} lanes --profile 2>&1 | grep "lanes_kernel.* vulkan\| vulkan .*lanes_kernel"
// RUN: %fails env VK_ICD_FILENAMES=%t.none %{run} lanes | grep 'error: cannot use Vulkan: '
func.func @lanes() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %size = gpu.subgroup_size : index
    gpu.printf "%d\n", %size : index
    gpu.terminator
  }
  return
}
