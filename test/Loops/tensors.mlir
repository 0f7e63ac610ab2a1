// Tensors become buffers. The fill, the bias and the ReLU join the product's kernel.
// RUN: %check-offload
// RUN: heddle run --offload --profile %s 2>&1 | grep -c ' layer_kernel' | grep -x 1

!input = tensor<2x40x24xf16>
!weights = tensor<2x24x33xf16>
!output = tensor<2x40x33xf32>
#all = affine_map<(b, i, j) -> (b, i, j)>

func.func private @layer(%x: !input, %w: !weights, %bias: tensor<33xf32>) -> !output {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !output
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !output) -> !output
  %product = linalg.batch_matmul ins(%x, %w : !input, !weights) outs(%zeros : !output) -> !output
  %result = linalg.generic {indexing_maps = [affine_map<(b, i, j) -> (j)>, #all],
                            iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%bias : tensor<33xf32>) outs(%product : !output) {
  ^bb0(%offset: f32, %sum: f32):
    %biased = arith.addf %sum, %offset : f32
    %positive = arith.maximumf %biased, %zero : f32
    linalg.yield %positive : f32
  } -> !output
  return %result : !output
}

func.func private @real(%i: index) -> f32 {
  %n = arith.index_cast %i : index to i32
  %x = arith.sitofp %n : i32 to f32
  return %x : f32
}

// Element [b, i, j] is 24 * (b + i) - 10 * j, or 0.
// CHECK: 640 0
func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c39 = arith.constant 39 : index
  %x = tensor.generate {
  ^bb0(%b: index, %i: index, %k: index):
    %sum = arith.addi %b, %i : index
    %wide = func.call @real(%sum) : (index) -> f32
    %half = arith.truncf %wide : f32 to f16
    tensor.yield %half : f16
  } : !input
  %w = arith.constant dense<1.0> : !weights
  %steps = tensor.generate {
  ^bb0(%j: index):
    %wide = func.call @real(%j) : (index) -> f32
    tensor.yield %wide : f32
  } : tensor<33xf32>
  %scale = arith.constant dense<-10.0> : tensor<33xf32>
  %bias = arith.mulf %steps, %scale : tensor<33xf32>
  %y = call @layer(%x, %w, %bias) : (!input, !weights, tensor<33xf32>) -> !output
  %large = tensor.extract %y[%c1, %c39, %c32] : !output
  %clipped = tensor.extract %y[%c1, %c1, %c32] : !output
  gpu.printf "%g %g\n", %large, %clipped : f32, f32

  // CHECK: 0.025
  %same = arith.constant dense<3.0> : tensor<2x40xf32>
  %room = tensor.empty() : tensor<2x40xf32>
  %shares = linalg.softmax dimension(1) ins(%same : tensor<2x40xf32>)
      outs(%room : tensor<2x40xf32>) -> tensor<2x40xf32>
  %share = tensor.extract %shares[%c1, %c39] : tensor<2x40xf32>
  gpu.printf "%g\n", %share : f32
  return
}
