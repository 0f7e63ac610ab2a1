// Launches, kernels and their modules.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

module attributes {gpu.container_module} {
  // CHECK: gpu.module @old {
  module @old attributes {gpu.kernel_module} {
    // CHECK: gpu.func @fill(%m: memref<4xf32>, %f: f32) kernel {
    func @fill(%m: memref<4xf32>, %f: f32) attributes {gpu.kernel} {
      // CHECK: func.call @callee()
      call @callee() : () -> ()
      // CHECK: gpu.return
      return
    }
    // CHECK: gpu.func @tagged() kernel attributes {tag = 1} {
    func @tagged() attributes {gpu.kernel, tag = 1} {
      // CHECK: "gpu.return"()
      "std.return"() : () -> ()
    }
    // CHECK: func.func @callee() {
    // CHECK-NEXT: {{^ *}}return
    func @callee() {
      return
    }
  }
  // CHECK: gpu.module @kernels_{{[0-9]+}} {}
  module attributes {gpu.kernel_module} {}
  // CHECK: gpu.module @tagged attributes {tag = 1} {}
  module @tagged attributes {tag = 1, gpu.kernel_module} {}

  gpu.module @newer {
    // CHECK: gpu.func @empty() kernel attributes {tag = 1} {
    gpu.func @empty() attributes {tag = 1} kernel {
      gpu.return
    }
    // CHECK: attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 2, 1, 1>}
    gpu.func @sized() kernel attributes {gpu.known_block_size = array<i32: 8, 1, 1>, gpu.known_grid_size = array<i32: 2, 1, 1>} {
      gpu.return
    }
    "gpu.func"() ({
      "gpu.return"() : () -> ()
    // CHECK: sym_name = "quoted", function_type = () -> ()}
    // CHECK-NEXT: }
    }) {gpu.kernel, sym_name = "quoted", type = () -> ()} : () -> ()
    gpu.module_end
  }
  // CHECK: "gpu.module"() ({
  // CHECK-NEXT: func.func private @external()
  // CHECK-NEXT: }) {sym_name = "quoted"}
  "gpu.module"() ({
    func @external()
    "gpu.module_end"() : () -> ()
  }) {sym_name = "quoted"} : () -> ()

  func @outlined(%g: index, %n: index, %m: memref<4xf32>, %f: f32, %bytes: i32) {
    // CHECK: gpu.launch_func @old::@"fill" blocks in (%g, %n, %n) threads in (%n, %n, %g) args(%m : memref<4xf32>, %f : f32)
    "gpu.launch_func"(%g, %n, %n, %n, %n, %g, %m, %f) {kernel = "fill", kernel_module = @old} : (index, index, index, index, index, index, memref<4xf32>, f32) -> ()
    // CHECK: gpu.launch_func @newer::@empty blocks in (%n, %n, %n) threads in (%n, %n, %n){{$}}
    "gpu.launch_func"(%n, %n, %n, %n, %n, %n) {kernel = @newer::@empty} : (index, index, index, index, index, index) -> ()
    // CHECK: threads in (%n, %n, %n) dynamic_shared_memory_size %bytes args(%m : memref<4xf32>, %f : f32)
    "gpu.launch_func"(%n, %n, %n, %n, %n, %n, %bytes, %m, %f) {kernel = @old::@fill, operand_segment_sizes = dense<[0, 1, 1, 1, 1, 1, 1, 1, 2]> : vector<9xi32>} : (index, index, index, index, index, index, i32, memref<4xf32>, f32) -> ()
    return
  }

  func @inline(%n: index, %m: memref<4xf32>, %f: f32) {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
               // CHECK: %sz = %n) {
               // CHECK-NEXT: memref.store %f, %m[%tx]
               // CHECK-NEXT: gpu.terminator
               threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
               args(%out = %m, %value = %f) : memref<4xf32>, f32 {
      store %value, %out[%tx] : memref<4xf32>
      gpu.return
    }
    "gpu.launch"(%n, %n, %n, %n, %n, %n) ({
    ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index, %i5: index, %i6: index, %i7: index, %i8: index, %i9: index, %i10: index, %i11: index):
      // CHECK: "gpu.terminator"()
      // CHECK-NEXT: }) {operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}
      "gpu.return"() : () -> ()
    }) : (index, index, index, index, index, index) -> ()
    return
  }
}
