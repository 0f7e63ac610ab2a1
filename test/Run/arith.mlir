// RUN: %check-threads
// NOT-ON: vulkan (i128)

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %i0 = arith.constant 0 : i32
  %i3 = arith.constant 3 : i32
  %i7 = arith.constant 7 : i32
  %ti = arith.index_cast %t : index to i32
  // -7, -6, -5, -4
  %n = arith.subi %ti, %i7 : i32

  // CHECK-DAG: divide -7: -2 -1 -2 -3 1431655763
  // CHECK-DAG: divide -6: -2 0 -2 -2 1431655763
  %div = arith.divsi %n, %i3 : i32
  %rem = arith.remsi %n, %i3 : i32
  %ceil = arith.ceildivsi %n, %i3 : i32
  %floor = arith.floordivsi %n, %i3 : i32
  %udiv = arith.divui %n, %i3 : i32
  gpu.printf "divide %d: %d %d %d %d %u\n", %n, %div, %rem, %ceil, %floor, %udiv
      : i32, i32, i32, i32, i32, i32

  // -7 * 2^30 is -2 * 2^32 + 2^30; unsigned, the high half is 2^30 - 2.
  // CHECK-DAG: extended -7: 1073741824 -2 1073741822 1
  %big = arith.constant 0x40000000 : i32
  %signed:2 = arith.mulsi_extended %n, %big : i32
  %unsigned:2 = arith.mului_extended %n, %big : i32
  %sum:2 = arith.addui_extended %n, %big : i32, i1
  gpu.printf "extended %d: %d %d %d %d\n", %n, %signed#0, %signed#1, %unsigned#1, %sum#1
      : i32, i32, i32, i32, i1

  // CHECK-DAG: widths -5: -7 -5 251 25
  %nibble = arith.trunci %n : i32 to i4
  %wrapped = arith.muli %nibble, %nibble : i4
  %byte = arith.trunci %n : i32 to i8
  %wide = arith.extsi %n : i32 to i128
  %places = arith.constant 100 : i128
  %shifted = arith.shli %wide, %places : i128
  %product = arith.muli %shifted, %wide : i128
  %back = arith.shrsi %product, %places : i128
  gpu.printf "widths %d: %d %d %u %d\n", %n, %wrapped, %byte, %byte, %back
      : i32, i4, i8, i8, i128

  // Only thread 0 has a divisor of zero, and it does not divide.
  // CHECK-DAG: guarded 0: 0
  // CHECK-DAG: guarded 2: 3
  %safe = arith.cmpi ne, %ti, %i0 : i32
  %quotient = scf.if %safe -> i32 {
    %q = arith.divsi %i7, %ti : i32
    scf.yield %q : i32
  } else {
    scf.yield %i0 : i32
  }
  gpu.printf "guarded %d: %d\n", %ti, %quotient : i32, i32
  return
}
