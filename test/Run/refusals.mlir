// Each entry point is refused before it runs; what it does not reach is ignored.

// DEFINE: %{run} = %fails heddle run %s -e
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: %{run} external | %{check} EXTERNAL
// EXTERNAL: :[[@LINE+3]]:1: error: unknown external function 'nowhere'
// EXTERNAL-NEXT: {{^}}func.func private @nowhere()
// EXTERNAL-NEXT: {{^}}^
func.func private @nowhere()
func.func @external() {
  call @nowhere() : () -> ()
  return
}

// RUN: %{run} llvm_external | %{check} LLVM
// LLVM: :[[@LINE+1]]:1: error: unknown external function 'elsewhere'
llvm.func @elsewhere()
func.func @llvm_external() {
  llvm.call @elsewhere() : () -> ()
  return
}

// RUN: %{run} sparse | %{check} SPARSE
func.func @sparse() {
  %start = gpu.wait async
  // SPARSE: :[[@LINE+1]]:{{.*}}: error: Heddle cannot run 'gpu.spgemm_create_descr'
  %handle, %made = gpu.spgemm_create_descr async [%start]
  return
}

// RUN: %{run} id_on_host | %{check} HOST
func.func @id_on_host() -> index {
  // HOST: :[[@LINE+1]]:8: error: Heddle cannot run 'gpu.thread_id' outside a kernel
  %t = gpu.thread_id x
  return %t : index
}

// RUN: %{run} format | %{check} FORMAT
func.func @format() {
  %i1 = arith.constant 1 : i32
  // FORMAT: :[[@LINE+1]]:3: error: '%s' in the format is not supported
  gpu.printf "%s\n", %i1 : i32
  return
}

// RUN: %{run} large_tile | %{check} TILE
func.func @large_tile() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  // TILE: :[[@LINE+1]]:3: error: the kernel needs 40000000 bytes of workgroup memory
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%tile : memref<10000000xi32, 3>) {
    memref.store %i1, %tile[%t] : memref<10000000xi32, 3>
    gpu.terminator
  }
  return
}
