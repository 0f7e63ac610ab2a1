// A transform script in the program is applied, and a failing one is an error.
// RUN: heddle run %s | FileCheck %s
// RUN: heddle build --target cpu --emit llvm %s -o - | grep -c 'call .*@printI64' | grep -x 3
// RUN: sed 's/"scf.for"/"func.return"/' %s | %fails heddle run - \
// RUN:   | grep error:

// CHECK: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 2
module attributes {transform.with_named_sequence} {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c3 step %c1 {
      %n = arith.index_cast %i : index to i64
      vector.print %n : i64
    }
    return
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 3} : !transform.any_op
    transform.yield
  }
}
