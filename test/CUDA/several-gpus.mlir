// Each GPU has its own context, module and streams. A token orders work across them.

// RUN: %double CUDA_DOUBLE_COUNT=2 heddle run --target cuda %s | FileCheck %s
// CHECK: cuCtxSetCurrent 0
// CHECK: cuModuleLoadDataEx
// CHECK: cuLaunchKernelEx nothing [[FIRST:s[0-9]+]]
// CHECK: cuDevicePrimaryCtxRetain 1
// CHECK-NEXT: cuCtxSetCurrent 1
// CHECK: cuStreamWaitEvent [[SECOND:s[0-9]+]] [[FIRST]]
// CHECK-NEXT: cuModuleLoadDataEx
// CHECK: cuLaunchKernelEx nothing [[SECOND]]
// CHECK: done

// With fewer GPUs, the numbers wrap around.
// RUN: %double heddle run --target cuda %s | grep cuCtxSetCurrent | sort -u | count 1
// RUN: heddle run --target cpu %s | grep done

// The ranks of a machine start on different ones.
// RUN: %double CUDA_DOUBLE_COUNT=4 OMPI_COMM_WORLD_LOCAL_RANK=6 heddle run --target cuda %s \
// RUN:   | grep -x 'cuCtxSetCurrent 2'

module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @nothing() kernel {
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %other = arith.constant 1 : i32
    %t0 = gpu.wait async
    %t1 = gpu.launch_func async [%t0] @device::@nothing blocks in (%c1, %c1, %c1)
        threads in (%c1, %c1, %c1)
    gpu.set_default_device %other
    %t2 = gpu.launch_func async [%t1] @device::@nothing blocks in (%c1, %c1, %c1)
        threads in (%c1, %c1, %c1)
    gpu.wait [%t2]
    gpu.printf "done\n"
    return
  }
}
