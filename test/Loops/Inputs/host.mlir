// What nests.py appends to a program, once for each element type. These are
// while loops so that no pass under test touches them.

func.func private @make_T(%seed: i32) -> memref<?x?x!T> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %side = arith.constant 180 : index
  %all = arith.constant 32400 : index
  %factor = arith.constant 1103515245 : i32
  %shift = arith.constant 11 : i32
  %buffer = memref.alloc(%side, %side) : memref<?x?x!T>
  scf.while (%i = %c0, %state = %seed) : (index, i32) -> (index, i32) {
    %more = arith.cmpi slt, %i, %all : index
    scf.condition(%more) %i, %state : index, i32
  } do {
  ^bb0(%i: index, %state: i32):
    %scaled = arith.muli %state, %factor : i32
    %mixed = arith.addi %scaled, %shift : i32
    %bits = arith.shrsi %mixed, %shift : i32
    %x = FROM %bits : i32 to !T
    %row = arith.divui %i, %side : index
    %column = arith.remui %i, %side : index
    memref.store %x, %buffer[%row, %column] : memref<?x?x!T>
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %mixed : index, i32
  }
  return %buffer : memref<?x?x!T>
}

func.func private @finish_T(%buffer: memref<?x?x!T>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %side = arith.constant 180 : index
  %all = arith.constant 32400 : index
  %factor = arith.constant 6364136223846793005 : i64
  %end:2 = scf.while (%i = %c0, %sum = %factor) : (index, i64) -> (index, i64) {
    %more = arith.cmpi slt, %i, %all : index
    scf.condition(%more) %i, %sum : index, i64
  } do {
  ^bb0(%i: index, %sum: i64):
    %row = arith.divui %i, %side : index
    %column = arith.remui %i, %side : index
    %x = memref.load %buffer[%row, %column] : memref<?x?x!T>
    %bits = arith.bitcast %x : !T to i32
    %wide = arith.extui %bits : i32 to i64
    %scaled = arith.muli %sum, %factor : i64
    %mixed = arith.addi %scaled, %wide : i64
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %mixed : index, i64
  }
  vector.print %end#1 : i64
  memref.dealloc %buffer : memref<?x?x!T>
  return
}
