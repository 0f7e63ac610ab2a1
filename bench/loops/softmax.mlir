// core/softmax.mlir's kernel, as loops.

func.func @softmax(%x: memref<512x1024xf32>, %out: memref<512x1024xf32>) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  affine.for %i = 0 to 512 {
    %max = affine.for %j = 0 to 1024 iter_args(%acc = %lowest) -> f32 {
      %v = affine.load %x[%i, %j] : memref<512x1024xf32>
      %next = arith.maxnumf %acc, %v : f32
      affine.yield %next : f32
    }
    %sum = affine.for %j = 0 to 1024 iter_args(%acc = %zero) -> f32 {
      %v = affine.load %x[%i, %j] : memref<512x1024xf32>
      %d = arith.subf %v, %max : f32
      %e = math.exp %d : f32
      affine.store %e, %out[%i, %j] : memref<512x1024xf32>
      %next = arith.addf %acc, %e fastmath<reassoc> : f32
      affine.yield %next : f32
    }
    %scale = arith.divf %one, %sum : f32
    affine.for %j = 0 to 1024 {
      %e = affine.load %out[%i, %j] : memref<512x1024xf32>
      %p = arith.mulf %e, %scale : f32
      affine.store %p, %out[%i, %j] : memref<512x1024xf32>
    }
  }
  return
}
