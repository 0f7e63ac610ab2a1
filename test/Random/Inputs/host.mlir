  func.func private @mix(%x: i64) -> i64 {
    %odd = arith.constant 0x9e3779b97f4a7c15 : i64
    %shift = arith.constant 29 : i64
    %0 = arith.muli %x, %odd : i64
    %1 = arith.shrui %0, %shift : i64
    %2 = arith.xori %0, %1 : i64
    %3 = arith.muli %2, %odd : i64
    %4 = arith.shrui %3, %shift : i64
    %5 = arith.xori %3, %4 : i64
    return %5 : i64
  }

  // Returns 8 * %words random bytes.
  func.func private @allocate(%words: index) -> memref<?xi8>
      attributes {no_inline, passthrough = ["noinline"]} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %size = arith.muli %words, %c8 : index
    %bytes = memref.alloc(%size) : memref<?xi8>
    %any = memref.cast %bytes : memref<?xi8> to memref<*xi8>
    gpu.host_register %any : memref<*xi8>
    %view = memref.view %bytes[%c0][%words] : memref<?xi8> to memref<?xi64>
    %c1 = arith.constant 1 : index
    %first = arith.constant 1 : i64
    scf.for %i = %c0 to %words step %c1 iter_args(%state = %first) -> i64 {
      %next = func.call @mix(%state) : (i64) -> i64
      memref.store %next, %view[%i] : memref<?xi64>
      scf.yield %next : i64
    }
    return %bytes : memref<?xi8>
  }

  // Random bytes, then f16, f32 and f64 numbers between -8 and 8.
  func.func private @make_inputs() -> (memref<?xi8>, memref<?xi8>, memref<?xi8>, memref<?xi8>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %size = arith.constant 16384 : index
    %integers = call @allocate(%size) : (index) -> memref<?xi8>
    %f16s = call @allocate(%size) : (index) -> memref<?xi8>
    %f32s = call @allocate(%size) : (index) -> memref<?xi8>
    %f64s = call @allocate(%size) : (index) -> memref<?xi8>
    %source = memref.view %integers[%c0][%size] : memref<?xi8> to memref<?xi32>
    %halves = memref.view %f16s[%c0][%size] : memref<?xi8> to memref<?xf16>
    %singles = memref.view %f32s[%c0][%size] : memref<?xi8> to memref<?xf32>
    %doubles = memref.view %f64s[%c0][%size] : memref<?xi8> to memref<?xf64>
    %scale = arith.constant 3.7e-9 : f64
    scf.for %i = %c0 to %size step %c1 {
      %bits = memref.load %source[%i] : memref<?xi32>
      %large = arith.sitofp %bits : i32 to f64
      %double = arith.mulf %large, %scale : f64
      %single = arith.truncf %double : f64 to f32
      %half = arith.truncf %single : f32 to f16
      memref.store %double, %doubles[%i] : memref<?xf64>
      memref.store %single, %singles[%i] : memref<?xf32>
      memref.store %half, %halves[%i] : memref<?xf16>
    }
    return %integers, %f16s, %f32s, %f64s : memref<?xi8>, memref<?xi8>, memref<?xi8>, memref<?xi8>
  }

  func.func private @print_checksum(%bytes: memref<?xi8>, %words: index)
      attributes {no_inline, passthrough = ["noinline"]} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i64
    %view = memref.view %bytes[%c0][%words] : memref<?xi8> to memref<?xi64>
    %sum = scf.for %i = %c0 to %words step %c1 iter_args(%state = %zero) -> i64 {
      %word = memref.load %view[%i] : memref<?xi64>
      %both = arith.addi %state, %word : i64
      %next = func.call @mix(%both) : (i64) -> i64
      scf.yield %next : i64
    }
    vector.print %sum : i64
    memref.dealloc %bytes : memref<?xi8>
    return
  }
