// RUN: %python %S/cases.py %s

// The second subgroup has only 16 lanes.
func.func @main() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %i16 = arith.constant 16 : i32
  %i32 = arith.constant 32 : i32
  %threads = arith.constant 48 : index
  // FIX: %threads = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %x, %valid = gpu.shuffle xor %i1, %i16, %i32 : i32 // FAULT: inactive-lane
    gpu.terminator
  }
  return
}

// -----

// The source lanes are in the other branch. Past the width, they are only not valid.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %i1 = arith.constant 1 : i32
  %i16 = arith.constant 16 : i32
  %i32 = arith.constant 32 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %low = arith.cmpi ult, %tx, %c16 : index
    scf.if %low {
      %x, %valid = gpu.shuffle down %i1, %i1, %i32 : i32 // FAULT: inactive-lane
      // FIX: %x, %valid = gpu.shuffle down %i1, %i1, %i16 : i32
    }
    gpu.terminator
  }
  return
}

// -----

// A broadcast, and a rotation whose lanes past the width are not valid.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %i1 = arith.constant 1 : i32
  %i19 = arith.constant 19 : i32
  %i20 = arith.constant 20 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c20, %sy = %c1, %sz = %c1) {
    %x = gpu.subgroup_broadcast %i1, specific_lane %i20 : i32 // FAULT: inactive-lane
    // FIX: %x = gpu.subgroup_broadcast %i1, specific_lane %i19 : i32
    %y, %valid = gpu.rotate %i1, 1, 8 : i32
    gpu.terminator
  }
  return
}
