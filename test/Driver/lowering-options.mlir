// Each lowering option has its effect, and works together with gpu.host_register.

// DEFINE: %{flags} =
// DEFINE: %{test} = heddle run --target cpu %{flags} %s | FileCheck %s && \
// DEFINE:   heddle run --as sm_90 %{flags} %s | FileCheck %s && \
// DEFINE:   %double heddle run --target cuda %{flags} %s | FileCheck %s --check-prefix=DRIVER
// DEFINE: %{host} = heddle build --target cuda --emit host-llvm %{flags} %s -o -
// DEFINE: %{ptx} = heddle build --target cuda %{flags} %s -o -

// CHECK: 0 2 4 6
// DRIVER: cuMemHostRegister_v2 16 2
// DRIVER: cuLaunchKernelEx {{.*}}h1
// DRIVER: cuMemHostUnregister h1

// RUN: %{test}
// RUN: %{ptx} | grep '^..param' | count 5
// RUN: %{host} | FileCheck %s --check-prefix=DEFAULT --implicit-check-not=_mlir_ciface_double
// DEFAULT: define void @double(ptr %0, ptr %1, i64 %2, i64 %3, i64 %4)
// DEFAULT: call ptr @malloc

// REDEFINE: %{flags} = --bare-pointers
// RUN: %{test}
// RUN: %{ptx} | grep '^..param' | count 1
// RUN: %{host} | grep 'define void @double(ptr %0)'

// REDEFINE: %{flags} = --c-wrappers
// RUN: %{test}
// RUN: %{host} | grep 'define void @_mlir_ciface_double(ptr %0)'

// REDEFINE: %{flags} = --aligned-alloc
// RUN: %{test}
// RUN: %{host} | grep 'call ptr @aligned_alloc(i64 64'

// REDEFINE: %{flags} = --data-layout e-m:e-i64:64-i128:128-n32:64-S128
// RUN: %{test}
// RUN: %{host} | grep 'datalayout = "e-m:e-i64:64-i128:128-n32:64-S128"'
// RUN: %fails heddle run --data-layout E-p:32:32 %s | grep 'error: --data-layout'
// RUN: %fails heddle run --data-layout nonsense %s | grep 'error: --data-layout'

// REDEFINE: %{flags} = --index-bitwidth 32 --bare-pointers --c-wrappers --aligned-alloc
// RUN: %{test}

// A data layout in the program can ask for 32 bits too.
// RUN: sed 's/^module {/module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {/' %s \
// RUN:   | heddle run --as sm_90 - | FileCheck %s

module {
  func.func @double(%out: memref<4xi32>) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      %n = arith.index_cast %t : index to i32
      %twice = arith.addi %n, %n : i32
      memref.store %twice, %out[%t] : memref<4xi32>
      gpu.terminator
    }
    return
  }

  func.func @main() {
    %out = memref.alloc() {alignment = 64} : memref<4xi32>
    %any = memref.cast %out : memref<4xi32> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    call @double(%out) : (memref<4xi32>) -> ()
    affine.for %i = 0 to 4 {
      %x = affine.load %out[%i] : memref<4xi32>
      gpu.printf "%d ", %x : i32
    }
    gpu.host_unregister %any : memref<*xi32>
    memref.dealloc %out : memref<4xi32>
    return
  }
}
