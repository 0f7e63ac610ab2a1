// The runtime stands in for libmlir_cuda_runtime.so, under upstream's own lowering.

// RUN: mlir-opt %s -gpu-lower-to-nvvm-pipeline=cubin-format=isa -o %t.mlir
// DEFINE: %{runner} = mlir-runner %t.mlir --shared-libs=%lib/libheddle_runtime.so --entry-point-result=void
// RUN: %double %{runner} | FileCheck %s

// CHECK: cuMemHostRegister_v2 16
// CHECK: cuMemAllocAsync 16
// CHECK: cuMemsetD32Async d1 7 4 [[STREAM:s[0-9]+]]
// CHECK: cuModuleLoadDataEx .target sm_
// CHECK-NEXT: cuModuleGetFunction store
// CHECK: cuLaunchKernelEx store [[STREAM]] 1x1x1 4x1x1 0 (d1 d1)
// CHECK-NEXT: cuLaunchKernelEx store [[STREAM]] 1x1x1 4x1x1 0 (d1 d1)
// CHECK-NEXT: cuMemcpyAsync h1 d1 16 [[STREAM]]
// CHECK-NEXT: cuStreamSynchronize [[STREAM]]
// CHECK: ( 7, 7, 7, 7 )

// RUN: %fails %{runner} | FileCheck %s --check-prefix=NO-GPU
// NO-GPU: error: this program was lowered for CUDA, but {{.*}} lower it with heddle-lower

module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @store(%buffer: memref<4xi32>) kernel {
      %t = gpu.thread_id x
      %seven = arith.constant 7 : i32
      memref.store %seven, %buffer[%t] : memref<4xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %seven = arith.constant 7 : i32
    %host = memref.alloc() : memref<4xi32>
    %any = memref.cast %host : memref<4xi32> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    %t0 = gpu.wait async
    %buffer, %t1 = gpu.alloc async [%t0] () : memref<4xi32>
    %t2 = gpu.memset async [%t1] %buffer, %seven : memref<4xi32>, i32
    %t3 = gpu.launch_func async [%t2] @device::@store blocks in (%c1, %c1, %c1)
        threads in (%c4, %c1, %c1) args(%buffer : memref<4xi32>)
    %t4 = gpu.launch_func async [%t3] @device::@store blocks in (%c1, %c1, %c1)
        threads in (%c4, %c1, %c1) args(%buffer : memref<4xi32>)
    %t5 = gpu.memcpy async [%t4] %host, %buffer : memref<4xi32>, memref<4xi32>
    gpu.wait [%t5]
    %all = vector.load %host[%c0] : memref<4xi32>, vector<4xi32>
    vector.print %all : vector<4xi32>
    return
  }
}
