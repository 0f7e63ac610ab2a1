    // Next to no work.
    %own = memref.load %x[%tx] : memref<${inputs}x$type>
    memref.store %own, %out[%tx] : memref<${outputs}x$type>
