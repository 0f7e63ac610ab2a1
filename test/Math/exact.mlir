// Results that a float can hold exactly come out exactly. Operands are computed
// from the thread's id, so that nothing is folded.

// RUN: %check-targets
// NOT-ON: vulkan (pow is not exact there)
// RUN: sed s/f32/f64/ %s | heddle run - | FileCheck %s

!real = f32

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : !real
    %three = arith.constant 3.0 : !real
    %ten = arith.constant 10.0 : !real
    %minus_three = arith.constant -3.0 : !real
    %odd = arith.constant 12345.75 : !real
    %id = arith.index_cast %tx : index to i32
    %n = arith.sitofp %id : i32 to !real
    %n3 = arith.mulf %n, %three : !real

    %two_to = math.exp2 %n3 : !real
    %log2 = math.log2 %two_to : !real
    %ten_to = math.powf %ten, %n3 : !real
    %log10 = math.log10 %ten_to : !real
    %signed = math.powf %minus_three, %n3 : !real
    %x = arith.addf %odd, %n : !real
    %same = math.powf %x, %one : !real
    %square = arith.mulf %two_to, %two_to : !real
    %rsqrt = math.rsqrt %square : !real
    %minus_two = arith.constant -2 : i32
    %known = math.fpowi %two_to, %minus_two : !real, i32
    // CHECK: 1 0 1 0 1 12345.75 1 1
    // CHECK-NEXT: 8 3 1000 3 -27 12346.75 0.125 0.015625
    // CHECK-NEXT: 64 6 1000000 6 729 12347.75 0.015625 0.000244140625
    // CHECK-NEXT: 512 9 1000000000 9 -19683 12348.75 0.001953125 3.814697265625e-06
    gpu.printf "%.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g\n",
        %two_to, %log2, %ten_to, %log10, %signed, %same, %rsqrt, %known
        : !real, !real, !real, !real, !real, !real, !real, !real
    gpu.terminator
  }
  return
}
