// RUN: %check-threads

// CHECK-DAG: -7: -2 -3 0 1 64 249 -7
// CHECK-DAG: -4: -1 -2 24 0 64 252 -4
func.func private @thread(%t: index, %in: memref<8x8xf32>, %out: memref<8x8xf32>) {
  %three = index.constant 3
  %seven = index.constant 7
  %n = index.sub %t, %seven
  %ceil = index.ceildivs %n, %three
  %floor = index.floordivs %n, %three
  %shifted = index.shl %t, %three
  %less = index.cmp ult(%t, %three)
  %bits = index.sizeof
  %byte = index.castu %n : index to ui8
  %unsigned = index.castu %byte : ui8 to index
  %word = index.casts %n : index to si32
  %signed = index.casts %word : si32 to index
  gpu.printf "%ld: %ld %ld %ld %d %ld %ld %ld\n",
      %n, %ceil, %floor, %shifted, %less, %bits, %unsigned, %signed
      : index, index, index, index, i1, index, index, index
  return
}
