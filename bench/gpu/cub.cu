// The twins of harness.mlir's kernels, with CUB's BlockReduce. bundle.py
// defines KERNEL, TYPE, BLOCKS, THREADS, INPUTS, OUTPUTS and LAUNCHES.

#include <chrono>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <vector>

using Reduce = cub::BlockReduce<TYPE, THREADS>;

/// CUB gives its result to the first thread alone.
__device__ TYPE broadcast(TYPE value) {
  __shared__ TYPE result;
  if (threadIdx.x == 0)
    result = value;
  __syncthreads();
  return result;
}

__device__ float scale(float value) { return value * 0.0001F; }
__device__ unsigned scale(unsigned value) { return value >> 12; }

__global__ void reduce_loop(const TYPE *x, TYPE *out) {
  __shared__ Reduce::TempStorage storage;
  TYPE own = x[threadIdx.x];
  TYPE last = own;
  for (int round = 0; round < 500; ++round)
    last = broadcast(Reduce(storage).Sum(scale(last) + own));
  if (threadIdx.x == 0)
    out[blockIdx.x] = last;
}

__global__ void reduce_once(const TYPE *x, TYPE *out) {
  __shared__ Reduce::TempStorage storage;
  TYPE sum = Reduce(storage).Sum(x[blockIdx.x * THREADS + threadIdx.x]);
  if (threadIdx.x == 0)
    out[blockIdx.x] = sum;
}

__global__ void softmax(const TYPE *x, TYPE *out) {
  __shared__ Reduce::TempStorage storage;
  unsigned i = blockIdx.x * THREADS + threadIdx.x;
  TYPE own = x[i];
  TYPE most = broadcast(
      Reduce(storage).Reduce(own, [](TYPE a, TYPE b) { return max(a, b); }));
  TYPE e = expf(own - most);
  out[i] = e / broadcast(Reduce(storage).Sum(e));
}

__global__ void launch(const TYPE *x, TYPE *out) {
  out[threadIdx.x] = x[threadIdx.x];
}

int main() {
  std::vector<TYPE> host(INPUTS);
  for (size_t i = 0; i < host.size(); ++i)
    host[i] = i % 13;
  TYPE *x = nullptr;
  TYPE *out = nullptr;
  cudaMalloc(&x, INPUTS * sizeof(TYPE));
  cudaMalloc(&out, OUTPUTS * sizeof(TYPE));
  cudaMemcpy(x, host.data(), INPUTS * sizeof(TYPE), cudaMemcpyDefault);

  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 6; ++repeat) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < LAUNCHES; ++i) {
      KERNEL<<<BLOCKS, THREADS>>>(x, out);
      cudaStreamSynchronize(nullptr);
    }
    best = std::min<decltype(best)>(best,
                                    std::chrono::steady_clock::now() - start);
  }

  host.resize(OUTPUTS);
  cudaMemcpy(host.data(), out, OUTPUTS * sizeof(TYPE), cudaMemcpyDefault);
  if (cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  double sum = 0;
  for (size_t i = 0; i < host.size(); ++i)
    sum += static_cast<double>(host[i]) * (i % 7);
  std::printf("%g\n%g\n", sum, best.count());
}
