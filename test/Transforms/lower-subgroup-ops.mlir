// RUN: heddle-opt %s --heddle-lower-subgroup-ops --split-input-file --verify-diagnostics | FileCheck %s

gpu.module @device {
  // A lane without a source reads itself.
  // CHECK: heddle.thread_index
  // CHECK: %[[SOURCE:.*]] = arith.subi %[[LANE:.*]], %arg1
  // CHECK: arith.select %[[VALID:.*]], %[[SOURCE]], %[[LANE]]
  // CHECK: %[[VALUE:.*]] = heddle.exchange %arg0
  // CHECK: %[[SIZE:.*]] = arith.constant 32 : index
  // CHECK: return %[[VALUE]], %[[VALID]], %[[SIZE]]
  func.func @up(%x: f32, %offset: i32, %width: i32) -> (f32, i1, index) {
    %y, %valid = gpu.shuffle up %x, %offset, %width : f32
    %size = gpu.subgroup_size : index
    return %y, %valid, %size : f32, i1, index
  }
}

// -----

gpu.module @device {
  func.func @wide(%x: f32) {
    // expected-error@+1 {{a cluster spans 64 lanes, but a subgroup has 32}}
    %y = gpu.subgroup_reduce add %x cluster(size = 16, stride = 4) : (f32) -> f32
    return
  }
}
