// Votes, elect, stmatrix, and an mbarrier that threads poll.
// RUN: heddle check %s | FileCheck %s
// RUN: %check-gpu

!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>

// stmatrix puts lane 13's register at row 3, word 1.
// CHECK: ballot ff any 1 all 0 valid 0 word 13
// CHECK-NOT: ballot
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c13 = arith.constant 13 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%tile : memref<32xi32, 3>) {
    %every = arith.constant -1 : i32
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %i8 = arith.constant 8 : i32
    %lane = nvvm.read.ptx.sreg.laneid : i32
    %is_low = arith.cmpi ult, %lane, %i8 : i32
    %ballot = nvvm.vote.sync ballot %every, %is_low -> i32
    %any = nvvm.vote.sync any %every, %is_low -> i1
    %all = nvvm.vote.sync all %every, %is_low -> i1
    %pair = nvvm.shfl.sync up %every, %lane, %i1, %i0 {return_value_and_is_valid}
        : i32 -> !llvm.struct<(i32, i1)>
    %valid = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>

    %barriers = nvgpu.mbarrier.create -> !barriers
    %leads = nvvm.elect.sync -> i1
    nvgpu.mbarrier.init %barriers[%c0], %c32, predicate = %leads : !barriers
    gpu.barrier

    %start = memref.extract_aligned_pointer_as_index %tile : memref<32xi32, 3> -> index
    %offset = affine.apply affine_map<(t) -> (t mod 8 * 16)>(%t)
    %address = arith.addi %start, %offset : index
    %bits = arith.index_cast %address : index to i64
    %row = llvm.inttoptr %bits : i64 to !llvm.ptr<3>
    nvvm.stmatrix %row, %lane {layout = #nvvm.mma_layout<row>,
                               shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>,
                               eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32
    %token = nvgpu.mbarrier.arrive %barriers[%c0] : !barriers -> !nvgpu.mbarrier.token
    scf.while : () -> () {
      %done = nvgpu.mbarrier.test.wait %barriers[%c0], %token : !barriers, !nvgpu.mbarrier.token
      %true = arith.constant true
      %again = arith.xori %done, %true : i1
      scf.condition(%again)
    } do {
      scf.yield
    }
    scf.if %leads {
      %word = memref.load %tile[%c13] : memref<32xi32, 3>
      gpu.printf "ballot %x any %d all %d valid %d word %d\n", %ballot, %any, %all, %valid, %word
          : i32, i1, i1, i1, i32
    }
    gpu.terminator
  }
  return
}
