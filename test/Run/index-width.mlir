// The default width never changes a result, and 32 bits refuse what cannot fit.
// RUN: %check-targets
// RUN: heddle run --as sm_90 --index-bitwidth 64 %s | FileCheck %s

// DEFINE: %{case} =
// DEFINE: %{narrow} = %fails heddle run --index-bitwidth 32 %s -e %{case}
// DEFINE: %{test} = %{narrow} --target cpu | FileCheck %s --check-prefix %{case} && \
// DEFINE:           %{narrow} --as sm_90 | FileCheck %s --check-prefix %{case}

func.func private @divide(%n: index) attributes {no_inline} {
  %c1 = arith.constant 1 : index
  // main: 1431655765
  // main: :[[@LINE+1]]:3: error: {{.*}}an index argument of this launch is larger than 32 bits
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %c3 = arith.constant 3 : index
    %third = arith.divui %n, %c3 : index
    gpu.printf "%ld\n", %third : index
    gpu.terminator
  }
  return
}

// REDEFINE: %{case} = main
// RUN: %{test}
// CHECK: 4
// CHECK-NEXT: 715827882
// CHECK-NEXT: 1431655765
// CHECK-NEXT: 1431655765
func.func @main() {
  %small = arith.constant 12 : index
  %signed_limit = arith.constant 0x80000000 : index
  %largest = arith.constant 0xFFFFFFFF : index
  %large = arith.constant 0x100000000 : index
  call @divide(%small) : (index) -> ()
  call @divide(%signed_limit) : (index) -> ()
  call @divide(%largest) : (index) -> ()
  call @divide(%large) : (index) -> ()
  return
}

// REDEFINE: %{case} = grid
// RUN: %{test}
func.func @grid() {
  %c1 = arith.constant 1 : index
  %c1024 = arith.constant 1024 : index
  %many = arith.constant 0x400000 : index
  // grid: :[[@LINE+1]]:3: error: this launch has more threads along one dimension than 32 bits
  gpu.launch blocks(%b, %by, %bz) in (%gx = %many, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1024, %sy = %c1, %sz = %c1) {
    gpu.printf "%ld\n", %b : index
    gpu.terminator
  }
  return
}

// REDEFINE: %{case} = buffer
// RUN: %{test}
func.func @buffer() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i8
  %huge = memref.alloc() : memref<65536x65536xi8>
  // buffer: :[[@LINE+1]]:3: error: {{.*}}a buffer of this launch spans more elements than 32 bits
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %i1, %huge[%b, %t] : memref<65536x65536xi8>
    gpu.terminator
  }
  return
}
