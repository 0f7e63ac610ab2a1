// What the CPU runs and an NVIDIA GPU cannot is refused at its line.

// DEFINE: %{run} = %fails heddle run --as sm_75 %s -e
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: %{run} tall_grid | %{check} tall_grid
func.func @tall_grid() {
  %c1 = arith.constant 1 : index
  %many = arith.constant 65536 : index
  // tall_grid: :[[@LINE+1]]:{{.*}}: error: on a GPU, a grid's y and z must be at most 65535
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %many, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%ld\n", %t : index
    gpu.terminator
  }
  return
}

// RUN: %{run} deep_block | %{check} deep_block
func.func @deep_block() {
  %c1 = arith.constant 1 : index
  %many = arith.constant 65 : index
  // deep_block: :[[@LINE+1]]:{{.*}}: error: on a GPU, a block's z must be at most 64
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %many) {
    gpu.printf "%ld\n", %t : index
    gpu.terminator
  }
  return
}

// RUN: %{run} large_tile | %{check} large_tile
func.func @large_tile() {
  %c1 = arith.constant 1 : index
  // large_tile: :[[@LINE+1]]:{{.*}}: error: the kernel needs 80000 bytes of workgroup memory, and sm_75 has 65536
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%tile : memref<20000xi32, 3>) {
    %x = memref.load %tile[%t] : memref<20000xi32, 3>
    gpu.printf "%d\n", %x : i32
    gpu.terminator
  }
  return
}

// RUN: %{run} wide_float | %{check} wide_float
func.func @wide_float() {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : index
  // wide_float: :[[@LINE+4]]:{{.*}}: error: a GPU cannot compute with 'f128'
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %two, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %t : index to i32
    %x = arith.sitofp %n : i32 to f128
    %y = arith.fptosi %x : f128 to i32
    gpu.printf "%d\n", %y : i32
    gpu.terminator
  }
  return
}
