// The calls that launches make of the driver.

// DEFINE: %{run} = %double heddle run --target cuda --bare-pointers %s -e
// DEFINE: %{check} = FileCheck %s --check-prefix

module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @store(%buffer: memref<4xi32>, %value: i32) kernel {
      %t = gpu.thread_id x
      memref.store %value, %buffer[%t] : memref<4xi32>
      gpu.return
    }
  }

  func.func private @launch(%buffer: memref<4xi32>, %blocks: index) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %value = arith.index_cast %blocks : index to i32
    gpu.launch_func @device::@store blocks in (%c1, %blocks, %c1) threads in (%c4, %c1, %c1)
        args(%buffer : memref<4xi32>, %value : i32)
    return
  }

  // The stream, the module and the function are kept. Only a kernel's first launch
  // is waited for, until the host could tell. An empty grid makes no call.
  // RUN: %{run} repeated | %{check} REPEATED
  // REPEATED: cuModuleLoadDataEx .target sm_90
  // REPEATED-NEXT: cuModuleGetFunction store
  // REPEATED-NEXT: cuFuncSetAttribute
  // REPEATED-NEXT: cuLaunchKernelEx store s1 1x1x1 4x1x1 0 (d1 1)
  // REPEATED-NEXT: cuStreamSynchronize s1
  // REPEATED-NEXT: cuLaunchKernelEx store s1 1x2x1 4x1x1 0 (d1 2)
  // REPEATED-NEXT: cuLaunchKernelEx store s1 1x3x1 4x1x1 0 (d1 3)
  // REPEATED-NEXT: cuStreamSynchronize s1
  // REPEATED-NEXT: host
  func.func @repeated() {
    %buffer = gpu.alloc() : memref<4xi32>
    affine.for %blocks = 0 to 4 {
      func.call @launch(%buffer, %blocks) : (memref<4xi32>, index) -> ()
    }
    gpu.printf "host\n"
    return
  }

  // The host can see this memory, so each launch is waited for.
  // RUN: %{run} shared | %{check} SHARED
  // SHARED: cuMemAllocManaged 16
  // SHARED: cuLaunchKernelEx
  // SHARED-NEXT: cuStreamSynchronize s1
  // SHARED-NEXT: cuLaunchKernelEx
  // SHARED-NEXT: cuStreamSynchronize s1
  // SHARED: cuMemFree_v2 d1
  func.func @shared() {
    %buffer = gpu.alloc host_shared () : memref<4xi32>
    affine.for %blocks = 1 to 3 {
      func.call @launch(%buffer, %blocks) : (memref<4xi32>, index) -> ()
    }
    gpu.dealloc %buffer : memref<4xi32>
    return
  }

  // RUN: %{run} tokens | %{check} TOKENS
  // TOKENS: cuMemAllocAsync 16 s1
  // TOKENS-NEXT: cuMemAllocAsync 16 s2
  // TOKENS-NEXT: cuMemsetD32Async d2 1 4 s2
  // TOKENS-NEXT: cuEventRecord s2
  // TOKENS-NEXT: cuStreamWaitEvent s1 s2
  // TOKENS: cuLaunchKernelEx store s1 {{.*}} (d2 1)
  // TOKENS-NEXT: cuMemFreeAsync d2 s1
  // TOKENS-NEXT: cuStreamSynchronize s1
  // TOKENS-NEXT: host
  func.func @tokens() {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %i1 = arith.constant 1 : i32
    %left = gpu.wait async
    %right = gpu.wait async
    %a, %a1 = gpu.alloc async [%left] () : memref<4xi32>
    %b, %b1 = gpu.alloc async [%right] () : memref<4xi32>
    %b2 = gpu.memset async [%b1] %b, %i1 : memref<4xi32>, i32
    %done = gpu.launch_func async [%a1, %b2] @device::@store
        blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%b : memref<4xi32>, %i1 : i32)
    %freed = gpu.dealloc async [%done] %b : memref<4xi32>
    gpu.wait [%freed]
    gpu.printf "host\n"
    return
  }

  // RUN: %{run} many_streams | grep cuStreamCreate | count 16
  func.func @many_streams() {
    affine.for %i = 0 to 1000 {
      %stream = gpu.wait async
      gpu.wait [%stream]
    }
    return
  }

  // The count of calls starts again once the output is out.
  // RUN: %{run} prints | %{check} PRINTS
  // PRINTS: cuCtxSetLimit 1 67108864
  // PRINTS-NEXT: cuModuleLoadDataEx
  // PRINTS: cuModuleGetGlobal_v2 $printed
  // PRINTS-NEXT: cuMemsetD32Async d1 0 1 s0
  // PRINTS-NEXT: cuStreamSynchronize s0
  // PRINTS-NEXT: cuLaunchKernelEx
  // PRINTS-NEXT: cuStreamSynchronize s1
  // PRINTS-NEXT: cuMemsetD32Async d1 0 1 s0
  func.func @prints() {
    %c1 = arith.constant 1 : index
    affine.for %i = 0 to 2 {
      gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
          threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
        gpu.printf "kernel\n"
        gpu.terminator
      }
    }
    return
  }

  // Past 48 KiB, static buffers go to dynamic shared memory.
  // RUN: %{run} large_tile | %{check} TILE
  // TILE: cuFuncSetAttribute 8 232448
  // TILE-NEXT: cuLaunchKernelEx large_tile_kernel s1 1x1x1 1x1x1 65636
  func.func @large_tile() {
    %c1 = arith.constant 1 : index
    %i100 = arith.constant 100 : i32
    %out = gpu.alloc() : memref<1xi32>
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
        dynamic_shared_memory_size %i100 workgroup(%tile : memref<16384xi32, 3>) {
      %x = memref.load %tile[%b] : memref<16384xi32, 3>
      memref.store %x, %out[%t] : memref<1xi32>
      gpu.terminator
    }
    return
  }
}
