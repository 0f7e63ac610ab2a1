// RUN: %check-threads

func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c32 = arith.constant 32 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i3 = arith.constant 3 : i32
  %i6 = arith.constant 6 : i32
  %i7 = arith.constant 7 : i32
  %i9 = arith.constant 9 : i32
  %f1 = arith.constant 1.0 : f32
  %ti = arith.index_cast %t : index to i32

  // The cases differ only above bit 31.
  // CHECK-DAG: switch 0: 9
  // CHECK-DAG: switch 1: 7
  // CHECK-DAG: switch 2: 0
  %key = arith.shli %t, %c32 : index
  %chosen = scf.index_switch %key -> i32
  case 0 { scf.yield %i9 : i32 }
  case 4294967296 { scf.yield %i7 : i32 }
  default { scf.yield %i0 : i32 }
  gpu.printf "switch %d: %d\n", %ti, %chosen : i32, i32

  // Columns 0 and 2 of the first t rows.
  // CHECK-DAG: parallel 0: 1
  // CHECK-DAG: parallel 3: 67
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%t, %c3) step (%c1, %c2) init (%f1) -> f32 {
    %x = memref.load %in[%i, %j] : memref<8x8xf32>
    scf.reduce(%x : f32) {
    ^bb0(%lhs: f32, %rhs: f32):
      %both = arith.addf %lhs, %rhs : f32
      scf.reduce.return %both : f32
    }
  }
  gpu.printf "parallel %d: %g\n", %ti, %sum : i32, f32

  // CHECK-DAG: ( 2, 12, 0, 0 )
  scf.forall (%j) in (%t) {
    %x = memref.load %in[%j, %t] : memref<8x8xf32>
    memref.store %x, %out[%t, %j] : memref<8x8xf32>
  }
  %row = vector.load %out[%t, %c0] : memref<8x8xf32>, vector<4xf32>
  vector.print %row : vector<4xf32>

  // Collatz steps from t + 6.
  // CHECK-DAG: while 0: 8
  // CHECK-DAG: while 1: 16
  // CHECK-DAG: while 2: 3
  // CHECK-DAG: while 3: 19
  %start = arith.addi %ti, %i6 : i32
  %end:2 = scf.while (%n = %start, %steps = %i0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %n, %i1 : i32
    scf.condition(%more) %n, %steps : i32, i32
  } do {
  ^bb0(%n: i32, %steps: i32):
    %next = scf.execute_region -> i32 {
      %odd = arith.trunci %n : i32 to i1
      cf.cond_br %odd, ^up, ^down
    ^up:
      %triple = arith.muli %n, %i3 : i32
      %raised = arith.addi %triple, %i1 : i32
      scf.yield %raised : i32
    ^down:
      %half = arith.shrui %n, %i1 : i32
      scf.yield %half : i32
    }
    %counted = arith.addi %steps, %i1 : i32
    scf.yield %next, %counted : i32, i32
  }
  gpu.printf "while %d: %d\n", %ti, %end#1 : i32, i32
  return
}
