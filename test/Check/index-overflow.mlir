// RUN: %python %S/cases.py %s

// Row times pitch passes 32 bits. The sum that follows is not reported too.
// FLAGS: --index-bitwidth 32
func.func @main() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %pitch = arith.constant 1000000000 : index
  // FIX: %pitch = arith.constant 1000000 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %offset = arith.muli %tx, %pitch : index // FAULT: index-overflow
    %at = arith.addi %offset, %c1 : index
    gpu.terminator
  }
  return
}

// -----

// From 2^31 on, an index is negative to a signed op. It is a constant, on the host.
// FLAGS: --index-bitwidth 32
func.func @main() {
  %c3 = arith.constant 3 : index
  %half = index.constant 1500000000
  %sum = index.add %half, %half // FAULT: index-overflow
  %third = index.divs %sum, %c3
  // FIX: %third = index.divu %sum, %c3
  return
}

// -----

// Inside an affine map, and in a cast.
// FLAGS: --index-bitwidth 32
func.func @main() {
  %n = arith.constant 5000 : index
  // FIX: %n = arith.constant 2000 : index
  %x = affine.apply affine_map<(n) -> ((n * 1000000 + 1) floordiv 7)>(%n) // FAULT: index-overflow
  %wide = arith.index_cast %n : index to i64
  %square = arith.muli %wide, %wide : i64
  %cube = arith.muli %square, %wide : i64
  %y = arith.index_cast %cube : i64 to index // FAULT: index-overflow
  // FIX: %y = arith.index_cast %square : i64 to index
  return
}

// -----

// With no flag, an index has the width that it needs.
func.func @main() {
  %c3 = arith.constant 3 : index
  %large = arith.constant 5000000000 : index
  %x = arith.muli %large, %c3 : index
  return
}
