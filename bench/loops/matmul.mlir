// C = A * B, where A[i, k] is (i + 2k) mod 5 - 1 and B[k, j] is (3k + j) mod 7 - 2.
// Prints the sum of C[i, j] * ((i + j) mod 3), then the best seconds of a product.
// The scripts fill in the sizes and the factors' type.

!a = memref<${m}x${k}x$type>
!b = memref<${k}x${n}x$type>
!c = memref<${m}x${n}xf32>

func.func private @multiply(%a: !a, %b: !b, %c: !c) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : !c)
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

func.func private @convert(%x: index) -> $type {
  %n = arith.index_cast %x : index to i32
  %real = arith.sitofp %n : i32 to $type
  return %real : $type
}

func.func @main() {
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %a = memref.alloc() {alignment = 64} : !a
  %b = memref.alloc() {alignment = 64} : !b
  %c = memref.alloc() {alignment = 64} : !c
  affine.parallel (%i, %k) = (0, 0) to ($m, $k) {
    %x = affine.apply affine_map<(i, k) -> ((i + 2 * k) mod 5 - 1)>(%i, %k)
    %real = func.call @convert(%x) : (index) -> $type
    affine.store %real, %a[%i, %k] : !a
  }
  affine.parallel (%k, %j) = (0, 0) to ($k, $n) {
    %x = affine.apply affine_map<(k, j) -> ((3 * k + j) mod 7 - 2)>(%k, %j)
    %real = func.call @convert(%x) : (index) -> $type
    affine.store %real, %b[%k, %j] : !b
  }

  %best = affine.for %repeat = 0 to 20 iter_args(%so_far = %infinity) -> f64 {
    %start = func.call @rtclock() : () -> f64
    func.call @multiply(%a, %b, %c) : (!a, !b, !c) -> ()
    %stop = func.call @rtclock() : () -> f64
    %seconds = arith.subf %stop, %start : f64
    %least = arith.minimumf %so_far, %seconds : f64
    affine.yield %least : f64
  }

  %sum = affine.parallel (%i, %j) = (0, 0) to ($m, $n) reduce ("addf") -> f64 {
    %x = affine.load %c[%i, %j] : !c
    %wide = arith.extf %x : f32 to f64
    %place = affine.apply affine_map<(i, j) -> ((i + j) mod 3)>(%i, %j)
    %n = arith.index_cast %place : index to i32
    %weight = arith.sitofp %n : i32 to f64
    %term = arith.mulf %wide, %weight : f64
    affine.yield %term : f64
  }
  gpu.printf "%.0f\n%g\n", %sum, %best : f64, f64
  return
}

func.func private @rtclock() -> f64
