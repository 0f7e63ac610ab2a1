// The gpu ops that run inside a kernel.

// RUN: heddle upgrade %s > %t
// RUN: grep -v '^ *//' %t | FileCheck %s
// RUN: mlir-opt %t -o /dev/null
// RUN: heddle upgrade %t | diff %t -

gpu.module @kernels {
  gpu.func @ids() kernel {
    // CHECK: %t = gpu.thread_id x
    %t = "gpu.thread_id"() {dimension = "x"} : () -> index
    // CHECK: %b = gpu.block_id y
    %b = "gpu.block_id"() {dimension = "y"} : () -> (index)
    // CHECK: %s = gpu.block_dim z
    %s = "gpu.block_dim"() {dimension = "z"} : () -> index
    // CHECK: %g = gpu.grid_dim x
    %g = "gpu.grid_dim"() {dimension = "x"} : () -> index
    // CHECK: {dimension = #gpu<dim y>}
    %u = "gpu.thread_id"() {dimension = #gpu<"dim y">} : () -> index
    // CHECK: %w = gpu.subgroup_id : index
    %w = gpu.subgroup_id : index
    // CHECK: "gpu.barrier"()
    "gpu.barrier"() : () -> ()
    // CHECK: gpu.printf "%d %d", %t, %b : index, index
    gpu.printf "%d %d" %t, %b : index, index
    // CHECK: gpu.printf "%d" {tag}, %t : index
    gpu.printf "%d" {tag} %t : index
    // CHECK: gpu.printf "none"{{$}}
    gpu.printf "none"
    %after = gpu.lane_id
    gpu.return
  }

  gpu.func @reductions(%i: i32, %f: f32) kernel {
    // CHECK: = gpu.all_reduce and %i {} : (i32) -> (i32)
    %0 = "gpu.all_reduce"(%i) ({}) {op = "and"} : (i32) -> (i32)
    // CHECK: = gpu.all_reduce add %f {} : (f32) -> f32
    %sum = "gpu.all_reduce"(%f) {op = "add"} : (f32) -> f32
    // all_reduce compared integers as unsigned, subgroup_reduce as signed.
    // CHECK: = gpu.all_reduce maxui %i {}
    %1 = "gpu.all_reduce"(%i) ({}) {op = "max"} : (i32) -> i32
    // CHECK: = gpu.all_reduce minui %i uniform {}
    %2 = gpu.all_reduce min %i uniform {} : (i32) -> i32
    // CHECK: = gpu.all_reduce maxnumf %f {}
    %3 = gpu.all_reduce max %f {} : (f32) -> f32
    // CHECK: = gpu.all_reduce minnumf %f {}
    %4 = gpu.all_reduce minf %f {} : (f32) -> f32
    // CHECK: = gpu.subgroup_reduce minsi %i
    %5 = gpu.subgroup_reduce min %i : (i32) -> i32
    // CHECK: = gpu.subgroup_reduce maxnumf %f uniform
    %6 = gpu.subgroup_reduce maxf %f uniform : (f32) -> f32
    gpu.return
  }

  gpu.func @lanes(%f: f32, %lane: index) kernel {
    %by = constant 3 : i32
    %width = constant 16 : i32
    // CHECK: = gpu.shuffle xor %f, %by, %width : f32
    %a, %p = gpu.shuffle %f, %by, %width xor : f32
    // CHECK: %b:2 = gpu.shuffle xor %f, %by, %width : f32
    %b:2 = "gpu.shuffle"(%f, %by, %width) {mode = "xor"} : (f32, i32, i32) -> (f32, i1)
    // CHECK: %c, %q = gpu.rotate %f, 3, 16 : f32
    %c, %q = gpu.rotate %f, %by, %width : f32
    // CHECK: %d, %valid_{{[0-9]+}} = gpu.rotate %f, 3, 16 : f32
    %d = gpu.rotate %f, %by, %width : f32
    // CHECK: = gpu.warp_execute_on_lane_0(%lane)[32]
    // CHECK-NEXT: gpu.yield %f
    %e = vector.warp_execute_on_lane_0(%lane)[32] -> (f32) {
      vector.yield %f : f32
    }
    gpu.return
  }

  gpu.func @matrices(%m: memref<16x16xf16>, %i: index) kernel {
    // CHECK: %a = {{.*}} {leadDimension = 16 : index}
    %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : i32} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    // CHECK: %b = {{.*}} {leadDimension = 16 : index}
    %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : i64} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
    // CHECK: %c = {{.*}} {leadDimension = 16 : index}
    %c = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
    // CHECK: "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp">, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "DOp">
    // CHECK: = gpu.subgroup_mma_elementwise addf %c, %d : (
    %e = gpu.subgroup_mma_elementwise %c, %d {operation = "ADDF"} : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.return
  }
}
