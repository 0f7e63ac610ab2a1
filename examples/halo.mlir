// Smooths a ring of 4096 cells 100 times, with a stretch of it on each rank.
// `mpirun -n 4 heddle run examples/halo.mlir` prints the same for any number of ranks.

!cells = memref<?xi64>
!edge = memref<1xi64, strided<[1], offset: ?>>

// Fills the first and the last cell, the halo, with the neighbours' edges.
func.func private @exchange(%cells: !cells, %count: index, %rank: i32, %size: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %leftward = arith.constant 0 : i32
  %rightward = arith.constant 1 : i32
  %one = arith.constant 1 : i32
  %world = mpi.comm_world : !mpi.comm
  %after = arith.addi %rank, %one : i32
  %right = arith.remui %after, %size : i32
  %around = arith.addi %rank, %size : i32
  %before = arith.subi %around, %one : i32
  %left = arith.remui %before, %size : i32

  %end = arith.addi %count, %c1 : index
  %left_halo = memref.subview %cells[%c0] [1] [1] : !cells to !edge
  %first = memref.subview %cells[%c1] [1] [1] : !cells to !edge
  %last = memref.subview %cells[%count] [1] [1] : !cells to !edge
  %right_halo = memref.subview %cells[%end] [1] [1] : !cells to !edge
  %0 = mpi.irecv(%left_halo, %rightward, %left, %world) : !edge, i32, i32 -> !mpi.request
  %1 = mpi.irecv(%right_halo, %leftward, %right, %world) : !edge, i32, i32 -> !mpi.request
  mpi.send(%last, %rightward, %right, %world) : !edge, i32, i32
  mpi.send(%first, %leftward, %left, %world) : !edge, i32, i32
  mpi.wait(%0) : !mpi.request
  mpi.wait(%1) : !mpi.request
  return
}

// One thread for each of the rank's own cells.
func.func private @smooth(%from: !cells, %to: !cells, %count: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant 128 : index
  %three = arith.constant 3 : i64
  %blocks = arith.ceildivui %count, %threads : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %count : index
    scf.if %inside {
      %own = arith.addi %i, %c1 : index
      %next = arith.addi %i, %c2 : index
      %a = memref.load %from[%i] : !cells
      %b = memref.load %from[%own] : !cells
      %c = memref.load %from[%next] : !cells
      %ab = arith.addi %a, %b : i64
      %abc = arith.addi %ab, %c : i64
      %mean = arith.divui %abc, %three : i64
      memref.store %mean, %to[%own] : !cells
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %steps = arith.constant 100 : index
  %length = arith.constant 4096 : index
  %zero = arith.constant 0 : i64
  mpi.init
  %world = mpi.comm_world : !mpi.comm
  %rank = mpi.comm_rank(%world) : i32
  %size = mpi.comm_size(%world) : i32

  // This rank has the cells from %begin up to %end.
  %r = arith.index_cast %rank : i32 to index
  %n = arith.index_cast %size : i32 to index
  %scaled = arith.muli %r, %length : index
  %scaled_end = arith.addi %scaled, %length : index
  %begin = arith.divui %scaled, %n : index
  %end = arith.divui %scaled_end, %n : index
  %count = arith.subi %end, %begin : index
  %padded = arith.addi %count, %c2 : index
  %start = gpu.alloc host_shared (%padded) : !cells
  %spare = gpu.alloc host_shared (%padded) : !cells
  scf.for %i = %c0 to %count step %c1 {
    %place = arith.addi %begin, %i : index
    %square = arith.muli %place, %place : index
    %value = arith.index_cast %square : index to i64
    %own = arith.addi %i, %c1 : index
    memref.store %value, %start[%own] : !cells
  }

  %final:2 = scf.for %s = %c0 to %steps step %c1
      iter_args(%from = %start, %to = %spare) -> (!cells, !cells) {
    func.call @exchange(%from, %count, %rank, %size) : (!cells, index, i32, i32) -> ()
    func.call @smooth(%from, %to, %count) : (!cells, !cells, index) -> ()
    scf.yield %to, %from : !cells, !cells
  }

  // Each cell counts by its place, so that a wrong halo shows in the sum.
  %part = scf.for %i = %c0 to %count step %c1 iter_args(%so_far = %zero) -> i64 {
    %own = arith.addi %i, %c1 : index
    %place = arith.addi %begin, %i : index
    %weight = arith.index_cast %place : index to i64
    %value = memref.load %final#0[%own] : !cells
    %term = arith.muli %value, %weight : i64
    %next = arith.addi %so_far, %term : i64
    scf.yield %next : i64
  }
  %sum = memref.alloca() : memref<i64>
  memref.store %part, %sum[] : memref<i64>
  mpi.allreduce(%sum, %sum, MPI_SUM, %world) : memref<i64>, memref<i64>
  %is_first = arith.cmpi eq, %r, %c0 : index
  scf.if %is_first {
    %total = memref.load %sum[] : memref<i64>
    gpu.printf "sum = %lld\n", %total : i64
  }
  gpu.dealloc %start : !cells
  gpu.dealloc %spare : !cells
  mpi.finalize
  return
}
