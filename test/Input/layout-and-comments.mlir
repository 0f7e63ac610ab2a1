// An upgrade keeps comments, strings, names and layout.

// RUN: rm -rf %t && split-file %s %t
// RUN: heddle upgrade %t/old.mlir | diff %t/new.mlir -
// RUN: heddle upgrade %t/new.mlir | diff %t/new.mlir -

//--- old.mlir
// func @f() { %c = constant 1 : index
func @f(%m: memref<?xf32>, %dim_0: f32, %n: i32) {   // store
	// Above the helper.
	%size   = dim %m, 0 : memref<?xf32>  // Beside it.

  %sum = "gpu.all_reduce"(%dim_0) ({})  // Inside a rule.
      {op = "add"}
      : (f32) -> f32
  %a, %b = gpu.shuffle xor %sum, %n, %n {transpose} : f32
  gpu.printf "func @g() { load // \" addf" %sum : f32
  %dim = arith.addf %sum, %sum {load = "addf", constant} : f32
  return
}
//--- new.mlir
// func @f() { %c = constant 1 : index
func.func @f(%m: memref<?xf32>, %dim_0: f32, %n: i32) {   // store
	// Above the helper.
	%dim_1 = arith.constant 0 : index
	%size   = memref.dim %m, %dim_1 : memref<?xf32>  // Beside it.

  %sum = gpu.all_reduce add %dim_0 {}  // Inside a rule.
      : (f32) -> f32
  %a, %b = gpu.shuffle xor %sum, %n, %n {transpose} : f32
  gpu.printf "func @g() { load // \" addf", %sum : f32
  %dim = arith.addf %sum, %sum {load = "addf", constant} : f32
  return
}
