// Each entry point fails, with status 1 and one message, on either engine.

// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{case} =
// DEFINE: %{test} = \
// DEFINE:   %fails heddle run --engine vector %s -e %{case} | %{check} %{case} && \
// DEFINE:   %fails heddle run --engine reference %s -e %{case} | %{check} %{case}

// REDEFINE: %{case} = assertion
// RUN: %{test}
func.func @assertion() {
  %c1 = arith.constant 1 : index
  %c38 = arith.constant 38 : index
  %c40 = arith.constant 40 : index
  // assertion: so far
  gpu.printf "so far\n"
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %t, %c38 : index
    // assertion-NEXT: :[[@LINE+3]]:5: error: assertion failed in kernel 'assertion_kernel': too far
    // assertion: thread: [38,0,0] Assertion `too far` failed.
    // assertion: thread: [39,0,0] Assertion `too far` failed.
    cf.assert %inside, "too far"
    gpu.terminator
  }
  // assertion-NOT: {{^}}afterwards
  gpu.printf "afterwards\n"
  return
}

// REDEFINE: %{case} = host_assertion
// RUN: %{test}
func.func @host_assertion() {
  %false = arith.constant false
  // host_assertion: :[[@LINE+1]]:3: error: assertion failed: 100%s wrong
  cf.assert %false, "100%s wrong"
  return
}

// REDEFINE: %{case} = division
// RUN: %{test}
func.func @division() {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    // division: :[[@LINE+1]]:10: error: kernel 'division_kernel' faulted: integer division by zero
    %x = arith.divui %c40, %t : index
    gpu.printf "%ld\n", %x : index
    gpu.terminator
  }
  return
}

// REDEFINE: %{case} = host_division
// RUN: %{test}
func.func @host_division() -> i32 {
  %i0 = arith.constant 0 : i32
  %i7 = arith.constant 7 : i32
  // host_division: :[[@LINE+1]]:8: error: host code faulted: integer division by zero
  %x = arith.remsi %i7, %i0 : i32
  return %x : i32
}

// REDEFINE: %{case} = wild_store
// RUN: %{test}
func.func @wild_store() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c50 = arith.constant 50 : index
  %i1 = arith.constant 1 : i32
  %buffer = memref.alloc() : memref<4xi32>
  // wild_store: :[[@LINE+1]]:3: error: kernel 'wild_store_kernel' faulted: invalid memory access
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %far = arith.shli %t, %c50 : index
    memref.store %i1, %buffer[%far] : memref<4xi32>
    gpu.terminator
  }
  return
}

// The vector engine keeps this buffer on the stack.
// REDEFINE: %{case} = overrun
// RUN: %{test}
func.func @overrun() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c100000 = arith.constant 100000 : index
  %i1 = arith.constant 1 : i32
  // overrun: :[[@LINE+1]]:3: error: kernel 'overrun_kernel' faulted: invalid memory access
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%tile : memref<4xi32, 3>) {
    scf.for %i = %t to %c100000 step %c32 {
      memref.store %i1, %tile[%i] : memref<4xi32, 3>
    }
    gpu.barrier
    %x = memref.load %tile[%t] : memref<4xi32, 3>
    gpu.printf "%d\n", %x : i32
    gpu.terminator
  }
  return
}

// REDEFINE: %{case} = large_block
// RUN: %{test}
func.func @large_block() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c33 = arith.constant 33 : index
  // large_block: :[[@LINE+1]]:3: error: kernel 'large_block_kernel' is launched with blocks of 32x33x1 threads
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c33, %sz = %c1) {
    gpu.printf "%ld\n", %t : index
    gpu.terminator
  }
  return
}

func.func private @endless(%n: i32) {
  call @endless(%n) : (i32) -> ()
  gpu.printf "%d\n", %n : i32
  return
}

// RUN: %fails heddle run %s -e recursion | %{check} recursion
func.func @recursion() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i1 = arith.constant 1 : i32
  // recursion: :[[@LINE+1]]:3: error: kernel 'recursion_kernel' faulted: stack overflow
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    func.call @endless(%i1) : (i32) -> ()
    gpu.terminator
  }
  return
}

// RUN: %fails heddle run %s -e task | %{check} task
// task: :[[@LINE+1]]:1: error: host code faulted: stack overflow
func.func @task() {
  %i1 = arith.constant 1 : i32
  %done = async.execute {
    func.call @endless(%i1) : (i32) -> ()
    async.yield
  }
  async.await %done : !async.token
  return
}
