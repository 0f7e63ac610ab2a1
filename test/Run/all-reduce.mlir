// RUN: %check-targets
// RUN: heddle run --as sm_75 %s | FileCheck %s
// RUN: heddle run --as sm_100a %s | FileCheck %s

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c35 = arith.constant 35 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i58 = arith.constant 58 : i32
  %i60 = arith.constant 60 : i32
  %i61 = arith.constant 61 : i32
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c35, %sy = %c2, %sz = %c1) {
    // From -9 to 60.
    %id = affine.apply affine_map<(x, y) -> (35 * y + x - 9)>(%t, %ty)
    %n = arith.index_cast %id : index to i32
    %reports = arith.cmpi eq, %n, %i60 : i32

    // CHECK: integers 1785 -9 60 0 -1 0 -1 -53
    %add = gpu.all_reduce add %n uniform {} : (i32) -> i32
    %minsi = gpu.all_reduce minsi %n uniform {} : (i32) -> i32
    %maxsi = gpu.all_reduce maxsi %n uniform {} : (i32) -> i32
    %minui = gpu.all_reduce minui %n uniform {} : (i32) -> i32
    %maxui = gpu.all_reduce maxui %n uniform {} : (i32) -> i32
    %and = gpu.all_reduce and %n uniform {} : (i32) -> i32
    %or = gpu.all_reduce or %n uniform {} : (i32) -> i32
    // Aligned runs of four cancel, which leaves -9 ^ 60.
    %xor = gpu.all_reduce xor %n uniform {} : (i32) -> i32
    scf.if %reports {
      gpu.printf "integers %d %d %d %d %d %d %d %d\n",
          %add, %minsi, %maxsi, %minui, %maxui, %and, %or, %xor
          : i32, i32, i32, i32, i32, i32, i32, i32
    }

    // 1785 is -7 in 8 bits. Nine threads give a factor of 2.
    // CHECK-NEXT: types -7 512 1 -9 60 1785
    %byte = arith.trunci %n : i32 to i8
    %negative = arith.cmpi slt, %n, %i0 : i32
    %small = arith.select %negative, %i2, %i1 : i32
    %factor = arith.extui %small : i32 to i64
    %half = arith.sitofp %n : i32 to f16
    %brain = arith.sitofp %n : i32 to bf16
    %double = arith.sitofp %n : i32 to f64
    %wrapped = gpu.all_reduce add %byte uniform {} : (i8) -> i8
    %product = gpu.all_reduce mul %factor uniform {} : (i64) -> i64
    %any = gpu.all_reduce or %negative uniform {} : (i1) -> i1
    %least = gpu.all_reduce minimumf %half uniform {} : (f16) -> f16
    %most = gpu.all_reduce maxnumf %brain uniform {} : (bf16) -> bf16
    %sum = gpu.all_reduce add %double uniform {} : (f64) -> f64
    scf.if %reports {
      gpu.printf "types %d %ld %d %g %g %g\n", %wrapped, %product, %any, %least, %most, %sum
          : i8, i64, i1, f16, bf16, f64
    }

    // CHECK-NEXT: region 60
    %larger = gpu.all_reduce %n uniform {
    ^bb0(%lhs: i32, %rhs: i32):
      %first = arith.cmpi sgt, %lhs, %rhs : i32
      cf.cond_br %first, ^left, ^right
    ^left:
      gpu.yield %lhs : i32
    ^right:
      gpu.yield %rhs : i32
    } : (i32) -> i32
    scf.if %reports {
      gpu.printf "region %d\n", %larger : i32
    }

    // Only the threads that reach it count: those from 58, 59 and 60 up.
    // CHECK-NEXT: some 177
    // CHECK-NEXT: some 119
    // CHECK-NEXT: some 60
    scf.for %bound = %i58 to %i61 step %i1 : i32 {
      %takesPart = arith.cmpi sge, %n, %bound : i32
      scf.if %takesPart {
        %some = gpu.all_reduce add %n {} : (i32) -> i32
        scf.if %reports {
          gpu.printf "some %d\n", %some : i32
        }
      }
    }
    gpu.terminator
  }
  return
}
