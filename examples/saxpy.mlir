// y = a * x + y, for arrays of any length. saxpy.py and the programs in c/ call it.

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @saxpy_kernel(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) kernel {
      %c0 = arith.constant 0 : index
      %length = memref.dim %x, %c0 : memref<?xf32>
      %i = gpu.global_id x
      %inside = arith.cmpi ult, %i, %length : index
      scf.if %inside {
        %xi = memref.load %x[%i] : memref<?xf32>
        %yi = memref.load %y[%i] : memref<?xf32>
        %product = arith.mulf %a, %xi : f32
        %sum = arith.addf %product, %yi : f32
        memref.store %sum, %y[%i] : memref<?xf32>
      }
      gpu.return
    }
  }

  func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %threads = arith.constant 256 : index
    %length = memref.dim %x, %c0 : memref<?xf32>
    %other = memref.dim %y, %c0 : memref<?xf32>
    %agree = arith.cmpi eq, %length, %other : index
    cf.assert %agree, "x and y differ in length"
    %blocks = arith.ceildivui %length, %threads : index
    gpu.launch_func @kernels::@saxpy_kernel blocks in (%blocks, %c1, %c1)
        threads in (%threads, %c1, %c1) args(%a : f32, %x : memref<?xf32>, %y : memref<?xf32>)
    return
  }
}
