    // A row for each block, and an element for each thread.
    %first = arith.muli %bx, %width : index
    %i = arith.addi %first, %tx : index
    %own = memref.load %x[%i] : memref<${inputs}xf32>
    %max = gpu.all_reduce maxnumf %own uniform {} : (f32) -> f32
    %shifted = arith.subf %own, %max : f32
    %e = math.exp %shifted : f32
    %sum = gpu.all_reduce add %e uniform {} : (f32) -> f32
    %p = arith.divf %e, %sum : f32
    memref.store %p, %out[%i] : memref<${outputs}xf32>
