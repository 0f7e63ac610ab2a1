// RUN: heddle-opt %s --heddle-check-support --split-input-file --verify-diagnostics

func.func @tensor(%x: tensor<4xf32>) {
  // expected-error@+1 {{Heddle cannot run 'arith.negf' on tensor<4xf32>}}
  %y = arith.negf %x : tensor<4xf32>
  return
}

// -----

func.func @small_float(%x: f32) {
  // expected-error@+1 {{Heddle cannot run 'arith.truncf' on f8E5M2}}
  %y = arith.truncf %x : f32 to f8E5M2
  return
}

// -----

func.func @barrier_on_host() {
  // expected-error@+1 {{Heddle cannot run 'gpu.barrier' outside a kernel}}
  gpu.barrier
  return
}

// -----

gpu.module @device {
  gpu.func @wait_in_kernel() kernel {
    // expected-error@+1 {{Heddle cannot run 'gpu.wait' in a kernel}}
    gpu.wait
    gpu.return
  }
}
