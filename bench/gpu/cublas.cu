// The twin of loops/matmul.mlir, with cuBLAS. bundle.py defines TYPE and SIZE.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <vector>

constexpr size_t kCount = size_t{SIZE} * SIZE;

template <typename F>
static TYPE *makeFactor(F getElement) {
  std::vector<TYPE> host(kCount);
  for (size_t i = 0; i < kCount; ++i)
    host[i] = static_cast<float>(getElement(i / SIZE, i % SIZE));
  TYPE *device = nullptr;
  cudaMalloc(&device, kCount * sizeof(TYPE));
  cudaMemcpy(device, host.data(), kCount * sizeof(TYPE), cudaMemcpyDefault);
  return device;
}

int main() {
  TYPE *a = makeFactor([](int i, int k) { return (i + 2 * k) % 5 - 1; });
  TYPE *b = makeFactor([](int k, int j) { return (3 * k + j) % 7 - 2; });
  float *c = nullptr;
  cudaMalloc(&c, kCount * sizeof(float));
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);

  cudaDataType type = std::is_same_v<TYPE, float>    ? CUDA_R_32F
                      : std::is_same_v<TYPE, __half> ? CUDA_R_16F
                                                     : CUDA_R_16BF;
  float one = 1, zero = 0;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 20; ++repeat) {
    auto start = std::chrono::steady_clock::now();
    // cuBLAS goes by columns, so the factors change places.
    if (cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, SIZE, SIZE, SIZE, &one,
                     b, type, SIZE, a, type, SIZE, &zero, c, CUDA_R_32F, SIZE,
                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) ||
        cudaStreamSynchronize(nullptr))
      return 1;
    best = std::min<decltype(best)>(best,
                                    std::chrono::steady_clock::now() - start);
  }

  std::vector<float> host(kCount);
  cudaMemcpy(host.data(), c, kCount * sizeof(float), cudaMemcpyDefault);
  double sum = 0;
  for (size_t i = 0; i < kCount; ++i)
    sum += static_cast<double>(host[i]) * ((i / SIZE + i % SIZE) % 3);
  std::printf("%.0f\n%g\n", sum, best.count());
}
