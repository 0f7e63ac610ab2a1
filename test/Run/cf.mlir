// RUN: %check-threads

// A loop with two entries and two exits: it doubles and adds 1 in turn.
func.func private @irreducible(%n: i32) -> i32 {
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i6 = arith.constant 6 : i32
  %i7 = arith.constant 7 : i32
  %i15 = arith.constant 15 : i32
  cf.switch %n : i32, [default: ^double(%n : i32), 0: ^add(%i6 : i32), 2: ^add(%n : i32)]
^double(%x: i32):
  %doubled = arith.addi %x, %x : i32
  %small = arith.cmpi slt, %doubled, %i15 : i32
  cf.cond_br %small, ^add(%doubled : i32), ^large
^add(%y: i32):
  %added = arith.addi %y, %i1 : i32
  %last = arith.cmpi eq, %added, %i7 : i32
  %seeded = arith.cmpi eq, %n, %i0 : i32
  %stop = arith.andi %last, %seeded : i1
  cf.cond_br %stop, ^early, ^double(%added : i32)
^large:
  %tagged = arith.addi %doubled, %n : i32
  return %tagged : i32
^early:
  return %added : i32
}

// CHECK-DAG: 0: 7
// CHECK-DAG: 1: 31
// CHECK-DAG: 2: 32
// CHECK-DAG: 3: 33
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %ti = arith.index_cast %t : index to i32
  %r = func.call @irreducible(%ti) : (i32) -> i32
  gpu.printf "%d: %d\n", %ti, %r : i32, i32
  return
}
