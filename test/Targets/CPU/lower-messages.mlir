// RUN: heddle-opt %s --heddle-lower-messages --split-input-file --verify-diagnostics | FileCheck %s

gpu.module @device {
  // CHECK: %[[LONG:.*]] = arith.extsi %arg0 : i8 to i64
  // CHECK: %[[DOUBLE:.*]] = arith.extf %arg1 : f16 to f64
  // CHECK: heddle.subgroup_barrier
  // CHECK: heddle.call "printf"({{.*}}, %[[LONG]], %[[DOUBLE]])
  // CHECK: scf.if
  // CHECK: heddle.call "heddleAssertFailed"
  // CHECK-NEXT: heddle.subgroup_barrier
  // CHECK-NEXT: heddle.call "heddleAssertExit"
  gpu.func @k(%n: i8, %x: f16, %holds: i1) kernel {
    gpu.printf "%ld %f", %n, %x : i8, f16
    cf.assert %holds, "wrong"
    gpu.return
  }
}

// -----

func.func @too_few(%n: i32) {
  // expected-error@+1 {{'%x' in the format has no argument}}
  gpu.printf "%d %x", %n : i32
  return
}

// -----

func.func @wrong_type(%n: i32) {
  // expected-error@+1 {{'%.2f' in the format cannot print 'i32'}}
  gpu.printf "%.2f", %n : i32
  return
}
