// RUN: heddle-opt %s --heddle-guard-faults | FileCheck %s

// CHECK-LABEL: func.func @lanes
// CHECK: %[[ZEROS:.*]] = arith.cmpi eq, %arg1
// CHECK-NEXT: %[[ANY:.*]] = vector.reduction <or>, %[[ZEROS]]
// CHECK-NEXT: scf.if %[[ANY]]
// CHECK-NEXT: heddle.string "{{.*}}guard-divisions.mlir:[[@LINE+4]]:8"
// CHECK-NEXT: heddle.call "heddleDividedByZero"
// CHECK: arith.remui
func.func @lanes(%x: vector<4xi32>, %y: vector<4xi32>) -> vector<4xi32> {
  %z = arith.remui %x, %y : vector<4xi32>
  return %z : vector<4xi32>
}

// CHECK-LABEL: func.func @constant
// CHECK-NEXT: arith.constant
// CHECK-NEXT: arith.divsi
func.func @constant(%x: vector<4xi32>) -> vector<4xi32> {
  %y = arith.constant dense<7> : vector<4xi32>
  %z = arith.divsi %x, %y : vector<4xi32>
  return %z : vector<4xi32>
}
