// RUN: heddle-opt %s --heddle-expand-compound-ops | FileCheck %s

// CHECK-LABEL: func.func @index
// CHECK: arith.constant 3 : index
// CHECK-NEXT: arith.shli
func.func @index(%x: index) -> index {
  %three = index.constant 3
  %y = index.shl %x, %three
  return %y : index
}

// CHECK-LABEL: func.func @clamp
// CHECK-NEXT: %[[CAPPED:.*]] = arith.minimumf %arg0, %arg2
// CHECK-NEXT: arith.maximumf %[[CAPPED]], %arg1
func.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 {
  %y = math.clampf %x to [%low, %high] : f32
  return %y : f32
}

// Only what upstream cannot lower becomes scalar code.
// CHECK-LABEL: func.func @loads
// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK: vector.transfer_read {{.*}} {in_bounds = [true, true]}
// CHECK-COUNT-2: llvm.load {{.*}} -> i8
// CHECK: vector.from_elements {{.*}} vector<2xi1>
func.func @loads(%m: memref<8x8xf32>, %flags: memref<8xi1>, %i: index)
    -> (vector<4xf32>, vector<2x2xf32>, vector<2xi1>) {
  %row = vector.load %m[%i, %i] : memref<8x8xf32>, vector<4xf32>
  %tile = vector.load %m[%i, %i] : memref<8x8xf32>, vector<2x2xf32>
  %mask = vector.load %flags[%i] : memref<8xi1>, vector<2xi1>
  return %row, %tile, %mask : vector<4xf32>, vector<2x2xf32>, vector<2xi1>
}

gpu.module @device {
  // CHECK-LABEL: gpu.func @kernel
  // CHECK: scf.for
  // CHECK-NEXT: memref.load %arg0
  // CHECK-NEXT: memref.store {{.*}}, %arg1
  // CHECK: gpu.printf "( %g, %g )\0A"
  gpu.func @kernel(%from: memref<4xf32>, %to: memref<4xf32>, %v: vector<2xf32>) kernel {
    memref.copy %from, %to : memref<4xf32> to memref<4xf32>
    vector.print %v : vector<2xf32>
    gpu.return
  }
}
