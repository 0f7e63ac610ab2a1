// Any error of the driver ends the run, at the line of the op that met it.

// DEFINE: %{run} = %fails %double
// DEFINE: %{test} = heddle run --target cuda %s \
// DEFINE:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=finished --check-prefix

// RUN: %{run} 'CUDA_DOUBLE_FAIL=cuInit 100' %{test} INIT
// INIT: heddle: error: cannot use CUDA: {{.*}} (CUDA_ERROR_NO_DEVICE)
// RUN: %{run} CUDA_DOUBLE_ATTRIBUTE_75=7 %{test} OLD
// OLD: heddle: error: cannot use CUDA: the GPU is an sm_70, and Heddle needs sm_75 or later

// RUN: %{run} 'CUDA_DOUBLE_FAIL=cuDevicePrimaryCtxRetain 2' %{test} CONTEXT
// CONTEXT: :[[@LINE+1]]:1: error: cuDevicePrimaryCtxRetain failed: {{.*}} (CUDA_ERROR_OUT_OF_MEMORY)
func.func @main() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %host = memref.alloc() : memref<4xi32>
  %any = memref.cast %host : memref<4xi32> to memref<*xi32>

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuMemHostRegister_v2 999' %{test} REGISTER
  // REGISTER: :[[@LINE+1]]:3: error: cuMemHostRegister_v2 failed: as planned (CUDA_ERROR_UNKNOWN)
  gpu.host_register %any : memref<*xi32>

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuStreamCreate 12345' %{test} STREAM
  // STREAM: :[[@LINE+3]]:13: error: cuStreamCreate failed: CUDA error 12345
  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuMemAllocAsync 2' %{test} ALLOC
  // ALLOC: :[[@LINE+1]]:13: error: cannot allocate 16 bytes: out of memory
  %device = gpu.alloc() : memref<4xi32>

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuMemsetD32Async 999' %{test} FILL
  // FILL: :[[@LINE+1]]:3: error: cuMemsetD32Async failed
  gpu.memset %device, %i1 : memref<4xi32>, i32

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuModuleLoadDataEx 218' %{test} LOAD
  // LOAD: :[[@LINE+7]]:11: error: NVIDIA's driver refuses the kernels: {{.*}}INVALID_PTX
  // LOAD-NEXT: the assembler's log
  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuLaunchKernelEx 999' %{test} LAUNCH
  // LAUNCH: :[[@LINE+4]]:11: error: cuLaunchKernelEx failed
  // A fault shows in a later call, but is the kernel's.
  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuMemcpyAsync 700' %{test} FAULT
  // FAULT: :[[@LINE+1]]:11: error: kernel 'main_kernel' faulted: {{.*}}ILLEGAL_ADDRESS
  %done = gpu.launch async blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %i1, %device[%t] : memref<4xi32>
    gpu.terminator
  }

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuMemcpyAsync 999' %{test} COPY
  // COPY: :[[@LINE+1]]:13: error: cuMemcpyAsync failed
  %copied = gpu.memcpy async [%done] %host, %device : memref<4xi32>, memref<4xi32>

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuStreamSynchronize 999 3' %{test} WAIT
  // WAIT: :[[@LINE+1]]:3: error: cuStreamSynchronize failed
  gpu.wait [%copied]

  // RUN: %{run} 'CUDA_DOUBLE_FAIL=cuMemFreeAsync 999' %{test} FREE
  // FREE: :[[@LINE+1]]:3: error: cuMemFreeAsync failed
  gpu.dealloc %device : memref<4xi32>
  gpu.printf "finished\n"
  return
}
