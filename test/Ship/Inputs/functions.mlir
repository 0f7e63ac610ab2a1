// Functions of every kind of signature, and ones that fail in every kind of place.

!rows = memref<?x?xf32, strided<[?, ?], offset: ?>>

module attributes {gpu.container_module} {
  memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

  gpu.module @device {
    gpu.func @number(%out: memref<?xi64>) kernel {
      %t = gpu.thread_id y
      %rows = gpu.block_dim y
      %b = gpu.block_id x
      %first = arith.muli %b, %rows : index
      %i = arith.addi %first, %t : index
      %n = arith.index_cast %i : index to i64
      memref.store %n, %out[%i] : memref<?xi64>
      gpu.return
    }

    gpu.func @pairs(%out: memref<2xi32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
      %t = gpu.thread_id x
      %n = arith.index_cast %t : index to i32
      memref.store %n, %out[%t] : memref<2xi32>
      gpu.return
    }
  }

  func.func @scalars(%b: i1, %c: i8, %i: index, %h: f16, %d: f64) -> (i1, i8, index, f16, f64) {
    return %b, %c, %i, %h, %d : i1, i8, index, f16, f64
  }

  func.func @twice(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
    %y = arith.addi %x, %x : i32
    return %y : i32
  }

  func.func @corner(%rows: !rows) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %x = memref.load %rows[%c1, %c0] : !rows
    return %x : f32
  }

  func.func @fill(%out: memref<2x3xf32>, %x: f32) {
    linalg.fill ins(%x : f32) outs(%out : memref<2x3xf32>)
    return
  }

  func.func @rank(%any: memref<*xf32>) -> index {
    %rank = memref.rank %any : memref<*xf32>
    return %rank : index
  }

  // An argument, a global, device memory, and one buffer twice.
  func.func @owners(%given: memref<3xi32>)
      -> (memref<3xi32>, memref<3xi32>, memref<3xi32>, memref<3xi32>, memref<3xi32>) {
    %global = memref.get_global @primes : memref<3xi32>
    %device = gpu.alloc () : memref<3xi32>
    gpu.memcpy %device, %global : memref<3xi32>, memref<3xi32>
    %own = memref.alloc() : memref<3xi32>
    memref.copy %given, %own : memref<3xi32> to memref<3xi32>
    return %given, %global, %device, %own, %own
        : memref<3xi32>, memref<3xi32>, memref<3xi32>, memref<3xi32>, memref<3xi32>
  }

  func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
    %d = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>)
        -> tensor<?x?xf32>
    return %d : tensor<?x?xf32>
  }

  func.func @copy(%from: memref<?x?xf64>, %to: memref<?x?xf64>) {
    memref.copy %from, %to : memref<?x?xf64> to memref<?x?xf64>
    return
  }

  func.func @"odd */ name"(%x: vector<4xf32>) {
    return
  }

  func.func @exp(%x: f32) -> f32 {
    %y = math.exp %x : f32
    return %y : f32
  }

  // Each of these sums up to 64 * 63 / 2 for each block, if %by is 1 and %at is 0.
  func.func private @sum(%out: memref<?xi32>, %by: i32, %at: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %blocks = memref.dim %out, %c0 : memref<?xi32>
    gpu.launch blocks(%bx, %y, %z) in (%gx = %blocks, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %id = arith.index_cast %tx : index to i32
      %all = gpu.all_reduce add %id uniform {} : (i32) -> i32
      %share = arith.divui %all, %by : i32
      %i = arith.addi %bx, %at : index
      memref.store %share, %out[%i] : memref<?xi32>
      gpu.terminator
    }
    return
  }

  func.func @blocking(%out: memref<?xi32>, %by: i32, %at: index) {
    call @sum(%out, %by, %at) : (memref<?xi32>, i32, index) -> ()
    return
  }

  func.func @in_task(%out: memref<?xi32>, %by: i32, %at: index) {
    %done = async.execute {
      func.call @sum(%out, %by, %at) : (memref<?xi32>, i32, index) -> ()
      async.yield
    }
    async.await %done : !async.token
    return
  }

  // The nvvm op puts it on fibers, and nothing waits for it.
  func.func @on_fibers(%out: memref<?xi32>, %by: i32, %at: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %blocks = memref.dim %out, %c0 : memref<?xi32>
    %stream = gpu.wait async
    %token = gpu.launch async [%stream] blocks(%bx, %y, %z) in (%gx = %blocks, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %everyone = arith.constant -1 : i32
      nvvm.bar.warp.sync %everyone : i32
      %id = arith.index_cast %tx : index to i32
      %all = gpu.all_reduce add %id uniform {} : (i32) -> i32
      %share = arith.divui %all, %by : i32
      %i = arith.addi %bx, %at : index
      memref.store %share, %out[%i] : memref<?xi32>
      gpu.barrier
      gpu.terminator
    }
    return
  }

  func.func @recurse(%n: i64) -> i64 {
    %one = arith.constant 1 : i64
    %next = arith.addi %n, %one : i64
    %a = call @recurse(%next) : (i64) -> i64
    %b = call @recurse(%a) : (i64) -> i64
    %c = arith.xori %a, %b : i64
    gpu.printf "%lld\n", %c : i64
    return %c : i64
  }

  func.func @allocate(%bytes: index) {
    %buffer = gpu.alloc (%bytes) : memref<?xi8>
    gpu.dealloc %buffer : memref<?xi8>
    return
  }

  // Sets the second flag, and then waits for the first.
  func.func @handshake(%flags: memref<2xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %flags[%c1] : (i32, memref<2xi32>) -> i32
    scf.while : () -> () {
      %seen = memref.atomic_rmw addi %zero, %flags[%c0] : (i32, memref<2xi32>) -> i32
      %waits = arith.cmpi eq, %seen, %zero : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    return
  }
}
