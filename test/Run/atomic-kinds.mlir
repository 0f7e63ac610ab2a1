// Each kind gives the old value, which shows what the one before it did.
// RUN: %check-threads

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %i3 = arith.constant 3 : i32
  %i5 = arith.constant 5 : i32
  %i7 = arith.constant 7 : i32
  %i12 = arith.constant 12 : i32
  %f2 = arith.constant 2.0 : f32
  %f4 = arith.constant 4.0 : f32
  %ti = arith.index_cast %t : index to i32

  // CHECK-DAG: integers 3: 3 8 24 8 11 14 -2 5 -2 7 7
  %cell = memref.alloca() : memref<i32>
  %minus2 = arith.constant -2 : i32
  memref.store %ti, %cell[] : memref<i32>
  %0 = memref.atomic_rmw addi %i5, %cell[] : (i32, memref<i32>) -> i32
  %1 = memref.atomic_rmw muli %i3, %cell[] : (i32, memref<i32>) -> i32
  %2 = memref.atomic_rmw andi %i12, %cell[] : (i32, memref<i32>) -> i32
  %3 = memref.atomic_rmw ori %i3, %cell[] : (i32, memref<i32>) -> i32
  %4 = memref.atomic_rmw xori %i5, %cell[] : (i32, memref<i32>) -> i32
  %5 = memref.atomic_rmw mins %minus2, %cell[] : (i32, memref<i32>) -> i32
  %6 = memref.atomic_rmw maxs %i5, %cell[] : (i32, memref<i32>) -> i32
  %7 = memref.atomic_rmw maxu %minus2, %cell[] : (i32, memref<i32>) -> i32
  %8 = memref.atomic_rmw minu %i7, %cell[] : (i32, memref<i32>) -> i32
  %9 = memref.atomic_rmw assign %i7, %cell[] : (i32, memref<i32>) -> i32
  %last = memref.load %cell[] : memref<i32>
  gpu.printf "integers %d: %d %d %d %d %d %d %d %d %d %d %d\n",
      %ti, %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %last
      : i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32

  // CHECK-DAG: floats 3: 30 32 64 8 8 2 2 4 {{-?}}nan
  %nan = arith.constant 0x7FC00000 : f32
  %a = memref.atomic_rmw addf %f2, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %b = memref.atomic_rmw mulf %f2, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %c = memref.generic_atomic_rmw %in[%t, %c0] : memref<8x8xf32> {
  ^bb0(%old: f32):
    %root = math.sqrt %old : f32
    memref.atomic_yield %root : f32
  }
  %d = memref.atomic_rmw maxnumf %nan, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %e = memref.atomic_rmw minimumf %f2, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %f = memref.atomic_rmw minnumf %nan, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %g = memref.atomic_rmw assign %f4, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %h = memref.atomic_rmw maximumf %nan, %in[%t, %c0] : (f32, memref<8x8xf32>) -> f32
  %end = memref.load %in[%t, %c0] : memref<8x8xf32>
  gpu.printf "floats %d: %g %g %g %g %g %g %g %g %g\n",
      %ti, %a, %b, %c, %d, %e, %f, %g, %h, %end
      : i32, f32, f32, f32, f32, f32, f32, f32, f32, f32
  return
}
