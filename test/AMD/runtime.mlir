// The calls in which HIP differs from CUDA. CUDA/transfers.mlir runs on it too.

// RUN: %hip-double heddle run --target hip %s | FileCheck %s
// RUN: %fails %hip-double HIP_DOUBLE_ARCH=gfx803 heddle run --target hip %s \
// RUN:   | grep "cannot use HIP: unknown architecture 'gfx803'"
// RUN: %fails %hip-double 'CUDA_DOUBLE_FAIL=cuMemAllocAsync 999' heddle run --target hip %s \
// RUN:   | grep ':13: error: hipMallocAsync failed: as planned (hipErrorPlanned)'
// RUN: %fails heddle run --target hip %s | grep 'error: cannot use HIP: '

// This GPU runs no kernel, so it fails its trial, and the program stays on the CPU.
// RUN: %hip-double 'CUDA_DOUBLE_FAIL=cuMemAllocAsync 999' CUDA_DOUBLE_WRONG=1 heddle run %s \
// RUN:   | FileCheck %s --check-prefix=AUTO --implicit-check-not=main_kernel
// AUTO: hipModuleLaunchKernel heddle_probe

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %host = memref.alloc() : memref<4xf32>
  %device = gpu.alloc() : memref<4xf32>
  // Only the pointer through which the kernel reads host memory is translated.
  // CHECK: cuMemHostRegister_v2 16 2
  // CHECK-NEXT: hipModuleLaunchKernel main_kernel 2 4 0 - mapped - - - - - - - -{{$}}
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %x = memref.load %host[%t] : memref<4xf32>
    memref.store %x, %device[%t] : memref<4xf32>
    gpu.terminator
  }
  return
}
