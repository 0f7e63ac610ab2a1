// core/stencil.mlir's kernel, as loops.

func.func @stencil(%x: memref<672x800xf32>, %out: memref<672x800xf32>) {
  %half = arith.constant 0.5 : f32
  %eighth = arith.constant 0.125 : f32
  affine.for %i = 0 to 672 {
    affine.for %j = 0 to 800 {
      %centre = affine.load %x[%i, %j] : memref<672x800xf32>
      %result = affine.if affine_set<(i, j) : (i >= 1, i <= 670, j >= 1, j <= 798)>(%i, %j) -> f32 {
        %w = affine.load %x[%i, %j - 1] : memref<672x800xf32>
        %e = affine.load %x[%i, %j + 1] : memref<672x800xf32>
        %n = affine.load %x[%i - 1, %j] : memref<672x800xf32>
        %s = affine.load %x[%i + 1, %j] : memref<672x800xf32>
        %we = arith.addf %w, %e : f32
        %ns = arith.addf %n, %s : f32
        %around = arith.addf %we, %ns : f32
        %kept = arith.mulf %half, %centre : f32
        %mixed = math.fma %eighth, %around, %kept : f32
        affine.yield %mixed : f32
      } else {
        affine.yield %centre : f32
      }
      affine.store %result, %out[%i, %j] : memref<672x800xf32>
    }
  }
  return
}
