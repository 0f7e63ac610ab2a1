    // 500 reductions, each of which feeds the next: no memory traffic to hide behind.
    %one = arith.constant 1 : index
    %rounds = arith.constant 500 : index
    %factor = arith.constant $factor : $type
    %own = memref.load %x[%tx] : memref<${inputs}x$type>
    %result = scf.for %i = %zero to %rounds step %one iter_args(%last = %own) -> $type {
      %scaled = $scale %last, %factor : $type
      %term = $add %scaled, %own : $type
      %sum = gpu.all_reduce add %term uniform {} : ($type) -> $type
      scf.yield %sum : $type
    }
    scf.if %leads {
      memref.store %result, %out[%bx] : memref<${outputs}x$type>
    }
