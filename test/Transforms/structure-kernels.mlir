// RUN: heddle-opt %s --heddle-structure-kernels | FileCheck %s --implicit-check-not=cf.cond_br

gpu.module @device {
  func.func @say(%n: index) {
    scf.forall (%i) in (%n) {
      gpu.printf "inlined"
    }
    return
  }

  func.func @recurse() {
    call @recurse() : () -> ()
    return
  }

  // CHECK-LABEL: gpu.func @early_return
  // CHECK: scf.if
  // CHECK: } else {
  // CHECK: scf.for {{.*}} step
  // CHECK-NEXT: gpu.printf "inlined"
  // CHECK: func.call @recurse
  // CHECK: gpu.return
  // CHECK-NOT: gpu.return
  gpu.func @early_return(%done: i1, %n: index) kernel {
    cf.cond_br %done, ^leave, ^work
  ^leave:
    gpu.return
  ^work:
    %say = func.constant @say : (index) -> ()
    func.call_indirect %say(%n) : (index) -> ()
    func.call @recurse() : () -> ()
    gpu.return
  }
}
