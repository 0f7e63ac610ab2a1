// RUN: %check-targets

!tile = memref<100xi32, #gpu.address_space<workgroup>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %c99 = arith.constant 99 : index
  %c100 = arith.constant 100 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  // Thread t stays for t / 10 + 1 rounds, and each round those that are left
  // count themselves. The last thread sees 100 + 90 + ... + 10.
  // CHECK: 550
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c100, %sy = %c1, %sz = %c1)
      workgroup(%tile : !tile) {
    memref.store %i0, %tile[%t] : !tile
    %rounds = arith.divui %t, %c10 : index
    gpu.barrier
    cf.br ^round(%c0, %i0 : index, i32)
  ^round(%round: index, %seen: i32):
    %old = memref.atomic_rmw addi %i1, %tile[%round] : (i32, !tile) -> i32
    gpu.barrier
    %present = memref.load %tile[%round] : !tile
    %total = arith.addi %seen, %present : i32
    %next = arith.addi %round, %c1 : index
    %stays = arith.cmpi ule, %next, %rounds : index
    cf.cond_br %stays, ^round(%next, %total : index, i32), ^leave
  ^leave:
    %reports = arith.cmpi eq, %t, %c99 : index
    cf.cond_br %reports, ^report, ^end
  ^report:
    gpu.printf "%d\n", %total : i32
    gpu.terminator
  ^end:
    gpu.terminator
  }

  // A barrier in a branch that only one block takes.
  // CHECK-NEXT: 99
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c100, %sy = %c1, %sz = %c1)
      workgroup(%tile : !tile) {
    %ti = arith.index_cast %t : index to i32
    %isSecond = arith.cmpi eq, %b, %c1 : index
    scf.if %isSecond {
      memref.store %ti, %tile[%t] : !tile
      gpu.barrier
      %reports = arith.cmpi eq, %t, %c0 : index
      scf.if %reports {
        %last = memref.load %tile[%c99] : !tile
        gpu.printf "%d\n", %last : i32
      }
    }
    gpu.terminator
  }
  return
}
