// REQUIRES: openmpi && mpich

// RUN: %openmpi -n 2 heddle run %s | FileCheck %s
// RUN: %mpich -n 2 heddle run %s | FileCheck %s

!column = memref<3xi16, strided<[2], offset: 1>>

func.func private @messages(%world: !mpi.comm, %rank: i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %any = arith.constant -1 : i32
  %nobody = arith.constant -2 : i32
  %start = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi16>
  %flat = memref.alloc() : memref<6xi16>
  vector.store %start, %flat[%c0] : memref<6xi16>, vector<6xi16>
  %column = memref.subview %flat[1] [3] [2] : memref<6xi16> to !column
  %device = gpu.alloc () : memref<3xi16>
  %is_first = arith.cmpi eq, %rank, %zero : i32
  scf.if %is_first {
    // CHECK: ( 1, 9, 3, 9, 5, 9 )
    %request = mpi.irecv(%column, %any, %any, %world) : !column, i32, i32 -> !mpi.request
    mpi.wait(%request) : !mpi.request
    mpi.wait(%request) : !mpi.request
    mpi.recv(%flat, %zero, %nobody, %world) : memref<6xi16>, i32, i32
    %seen = vector.load %flat[%c0] : memref<6xi16>, vector<6xi16>
    vector.print %seen : vector<6xi16>

    // CHECK-NEXT: errors 1 1 0
    %short = mpi.recv(%column, %zero, %one, %world) : !column, i32, i32 -> !mpi.retval
    %class = mpi.error_class %short : !mpi.retval
    %is_cut = mpi.retval_check %class = <MPI_ERR_TRUNCATE> : i1
    %far = arith.constant 99 : i32
    %lost = mpi.send(%flat, %zero, %far, %world) : memref<6xi16>, i32, i32 -> !mpi.retval
    %is_lost = mpi.retval_check %lost = <MPI_ERR_RANK> : i1
    %is_fine = mpi.retval_check %lost = <MPI_SUCCESS> : i1
    gpu.printf "errors %d %d %d\n", %is_cut, %is_lost, %is_fine : i1, i1, i1
  } else {
    %nine = arith.constant 9 : i16
    gpu.memset %device, %nine : memref<3xi16>, i16
    %request = mpi.isend(%device, %one, %zero, %world) : memref<3xi16>, i32, i32 -> !mpi.request
    mpi.wait(%request) : !mpi.request
    mpi.send(%flat, %zero, %zero, %world) : memref<6xi16>, i32, i32
  }
  return
}

// Rank 0 gives -3 and rank 1 gives 6.
func.func private @reductions(%world: !mpi.comm, %rank: i32) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %three = arith.constant 3 : i32
  %scaled = arith.muli %rank, %nine : i32
  %own = arith.subi %scaled, %three : i32
  %is_first = arith.cmpi slt, %own, %three : i32

  // CHECK-NEXT: {{^}}-3{{$}}
  %own_i8 = arith.trunci %own : i32 to i8
  %i8 = memref.alloca() : memref<1xi8>
  memref.store %own_i8, %i8[%c0] : memref<1xi8>
  mpi.allreduce(%i8, %i8, MPI_MIN, %world) : memref<1xi8>, memref<1xi8>
  %all_i8 = memref.load %i8[%c0] : memref<1xi8>
  scf.if %is_first {
    vector.print %all_i8 : i8
  }

  // CHECK-NEXT: {{^}}-5{{$}}
  %own_i16 = arith.trunci %own : i32 to i16
  %i16 = memref.alloca() : memref<1xi16>
  memref.store %own_i16, %i16[%c0] : memref<1xi16>
  mpi.allreduce(%i16, %i16, MPI_BXOR, %world) : memref<1xi16>, memref<1xi16>
  %all_i16 = memref.load %i16[%c0] : memref<1xi16>
  scf.if %is_first {
    vector.print %all_i16 : i16
  }

  // CHECK-NEXT: {{^}}-18{{$}}
  %own_i64 = arith.extsi %own : i32 to i64
  %i64 = memref.alloca() : memref<1xi64>
  memref.store %own_i64, %i64[%c0] : memref<1xi64>
  mpi.allreduce(%i64, %i64, MPI_PROD, %world) : memref<1xi64>, memref<1xi64>
  %all_i64 = memref.load %i64[%c0] : memref<1xi64>
  scf.if %is_first {
    vector.print %all_i64 : i64
  }

  // CHECK-NEXT: {{^}}3{{$}}
  %own_f32 = arith.sitofp %own : i32 to f32
  %f32 = memref.alloca() : memref<1xf32>
  memref.store %own_f32, %f32[%c0] : memref<1xf32>
  mpi.allreduce(%f32, %f32, MPI_SUM, %world) : memref<1xf32>, memref<1xf32>
  %all_f32 = memref.load %f32[%c0] : memref<1xf32>
  scf.if %is_first {
    vector.print %all_f32 : f32
  }

  // CHECK-NEXT: {{^}}6{{$}}
  %own_f64 = arith.sitofp %own : i32 to f64
  %f64 = memref.alloca() : memref<1xf64>
  memref.store %own_f64, %f64[%c0] : memref<1xf64>
  mpi.allreduce(%f64, %f64, MPI_MAX, %world) : memref<1xf64>, memref<1xf64>
  %all_f64 = memref.load %f64[%c0] : memref<1xf64>
  scf.if %is_first {
    vector.print %all_f64 : f64
  }
  return
}

func.func @main() {
  %zero = arith.constant 0 : i32
  mpi.init
  %world = mpi.comm_world : !mpi.comm
  %rank = mpi.comm_rank(%world) : i32
  call @messages(%world, %rank) : (!mpi.comm, i32) -> ()
  call @reductions(%world, %rank) : (!mpi.comm, i32) -> ()
  mpi.barrier(%world)

  // CHECK-NEXT: alone 1
  %alone = mpi.comm_split(%world, %rank, %zero) : !mpi.comm
  %size = mpi.comm_size(%alone) : i32
  %is_first = arith.cmpi eq, %rank, %zero : i32
  scf.if %is_first {
    gpu.printf "alone %d\n", %size : i32
  }
  mpi.finalize
  return
}

// A rank that fails ends the job, though the other waits for it.
// RUN: not %openmpi -n 2 heddle run %s -e failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// RUN: not %mpich -n 2 heddle run %s -e failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// FAILURE: ops.mlir:{{.*}}: error: assertion failed: not rank 0
// FAILURE: note: on rank 1
func.func @failure() {
  %zero = arith.constant 0 : i32
  %world = mpi.comm_world : !mpi.comm
  %rank = mpi.comm_rank(%world) : i32
  %is_first = arith.cmpi eq, %rank, %zero : i32
  cf.assert %is_first, "not rank 0"
  mpi.barrier(%world)
  return
}

// RUN: %fails heddle run %s -e unchecked | grep 'ops.mlir:.*error: MPI_Send failed: .*rank'
func.func @unchecked() {
  %far = arith.constant 99 : i32
  %world = mpi.comm_world : !mpi.comm
  %buffer = memref.alloca() : memref<i32>
  mpi.send(%buffer, %far, %far, %world) : memref<i32>, i32, i32
  return
}

// RUN: %fails heddle run %s -e halves | grep "MPI cannot reduce 'f16' with MPI_SUM"
func.func @halves() {
  %world = mpi.comm_world : !mpi.comm
  %buffer = memref.alloca() : memref<f16>
  mpi.allreduce(%buffer, %buffer, MPI_SUM, %world) : memref<f16>, memref<f16>
  return
}
