// With no --target, a GPU must prove itself, and be sure to run the program.

// DEFINE: %{gpu} = FileCheck %s --check-prefix=GPU --implicit-check-not=ran
// DEFINE: %{cpu} = FileCheck %s --check-prefix=CPU --implicit-check-not=_kernel

// RUN: %double heddle run %s | %{gpu}
// GPU: cuLaunchKernelEx heddle_probe
// GPU: cuModuleLoadDataEx .target sm_90
// GPU: cuLaunchKernelEx main_kernel

// RUN: %double CUDA_DOUBLE_WRONG=1 heddle run %s 2>&1 | %{cpu}
// RUN: %double 'CUDA_DOUBLE_FAIL=cuInit 100' heddle run %s 2>&1 | %{cpu}
// RUN: %double 'CUDA_DOUBLE_FAIL=cuModuleLoadDataEx 218' heddle run %s 2>&1 | %{cpu}
// RUN: %double CUDA_DOUBLE_ATTRIBUTE_75=6 heddle run %s 2>&1 | %{cpu}
// RUN: %double heddle run --engine vector %s 2>&1 | %{cpu}
// CPU: ran

// A GPU that is newer than LLVM gets the newest PTX that it can take.
// RUN: %double CUDA_DOUBLE_ATTRIBUTE_75=99 heddle run %s | grep '.target sm_121$'

// RUN: %double heddle devices | grep 'cuda *Double, sm_90a$'
// RUN: %double CUDA_DOUBLE_WRONG=1 heddle devices | grep 'cuda *unavailable: .* wrong answer'

func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "ran\n"
    gpu.terminator
  }
  return
}

// RUN: %double heddle run %s -e host_call 2>&1 | %{cpu}
// RUN: %fails %double heddle run %s -e host_call --target cuda | FileCheck %s --check-prefix=CALL
func.func private @printNewline()
func.func @host_call() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "ran"
    // CALL: :[[@LINE+1]]:5: error: a GPU cannot call the host's function 'printNewline'
    func.call @printNewline() : () -> ()
    gpu.terminator
  }
  return
}

// RUN: %double heddle run %s -e chatty 2>&1 | %{cpu}
func.func @chatty() {
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1000, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1000, %sy = %c1, %sz = %c1) {
    gpu.printf "ran\n"
    gpu.terminator
  }
  return
}

// RUN: %double CUDA_HOME=%t.none heddle run %s -e needs_libdevice 2>&1 | %{cpu}
func.func @needs_libdevice() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %b : index to i32
    %x = arith.sitofp %n : i32 to f32
    %y = math.sin %x : f32
    gpu.printf "ran %g\n", %y : f32
    gpu.terminator
  }
  return
}
