    // One element for each thread, and one sum for each block.
    %first = arith.muli %bx, %width : index
    %i = arith.addi %first, %tx : index
    %own = memref.load %x[%i] : memref<${inputs}x$type>
    %sum = gpu.all_reduce add %own uniform {} : ($type) -> $type
    scf.if %leads {
      memref.store %sum, %out[%bx] : memref<${outputs}x$type>
    }
