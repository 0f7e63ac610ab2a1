// A product is found in loops of any order, with transposed factors, and with a
// load that stands outside the innermost loop.
// RUN: %check-offload
// RUN: heddle build --offload --target cuda --arch sm_80 %s -o - | grep mma.sync

!factor = memref<40x40xf16>
!sums = memref<40x40xf32>

// With A[k, i] = i + k and B[j, k] = j + k, C[i, j] = 40ij + 780(i + j) + 20540.
// CHECK: 27880
func.func @main() {
  %zero = arith.constant 0.0 : f32
  %a = memref.alloc() : !factor
  %c = memref.alloc() : !sums
  affine.parallel (%i, %k) = (0, 0) to (40, 40) {
    %sum = arith.addi %i, %k : index
    %n = arith.index_cast %sum : index to i32
    %x = arith.sitofp %n : i32 to f16
    affine.store %x, %a[%i, %k] : !factor
    affine.store %zero, %c[%i, %k] : !sums
  }
  affine.for %k = 0 to 40 {
    affine.for %i = 0 to 40 {
      %x = affine.load %a[%k, %i] : !factor
      affine.for %j = 0 to 40 {
        %y = affine.load %a[%j, %k] : !factor
        %lhs = arith.extf %x : f16 to f32
        %rhs = arith.extf %y : f16 to f32
        %old = affine.load %c[%i, %j] : !sums
        %new = math.fma %lhs, %rhs, %old : f32
        affine.store %new, %c[%i, %j] : !sums
      }
    }
  }
  %result = affine.load %c[1, 8] : !sums
  vector.print %result : f32
  return
}
