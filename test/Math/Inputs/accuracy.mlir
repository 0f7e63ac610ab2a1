// The program of accuracy.py, which fills in the names after dollar signs.

!reals = memref<4096x$type>
!wide = memref<4096xf64>

// judge.c has these.
func.func private @attach(!reals, !reals, !reals, !wide) attributes {llvm.emit_c_interface}
func.func private @fill() -> i1
func.func private @judge()
func.func private @report()

func.func @main() {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c256 = arith.constant 256 : index
  %xs = memref.alloc() : !reals
  %ys = memref.alloc() : !reals
  %results = memref.alloc() : !reals
  %wide = memref.alloc() : !wide
  call @attach(%xs, %ys, %results, %wide) : (!reals, !reals, !reals, !wide) -> ()
  scf.while : () -> () {
    %more = func.call @fill() : () -> i1
    scf.condition(%more)
  } do {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c16, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
      %base = arith.muli %bx, %sx : index
      %i = arith.addi %base, %tx : index
      %x = memref.load %xs[%i] : !reals
      %y = memref.load %ys[%i] : !reals
      %result = $op $operands : $type
      memref.store %result, %results[%i] : !reals
      $reference
      gpu.terminator
    }
    func.call @judge() : () -> ()
    scf.yield
  }
  call @report() : () -> ()
  return
}
