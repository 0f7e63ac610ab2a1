// What upstream's lowering calls, since distributions do not ship
// libmlir_cuda_runtime. Each function makes the driver call that upstream's
// makes. Upstream also pushes and pops the context, which is left out here.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>

static void check(CUresult result) {
  if (result == CUDA_SUCCESS)
    return;
  std::fprintf(stderr, "CUDA error %d\n", result);
  std::_Exit(1);
}

extern "C" {

/// Constructors call this, before any other.
CUmodule mgpuModuleLoadJIT(const void *ptx, int) {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadData(&module, ptx));
  return module;
}
void mgpuModuleUnload(CUmodule) {}
CUfunction mgpuModuleGetFunction(CUmodule module, const char *name) {
  CUfunction function = nullptr;
  check(cuModuleGetFunction(&function, module, name));
  return function;
}
void mgpuLaunchKernel(CUfunction function, intptr_t gx, intptr_t gy,
                      intptr_t gz, intptr_t bx, intptr_t by, intptr_t bz,
                      int32_t sharedBytes, CUstream stream, void **parameters,
                      void **extra, size_t) {
  check(cuLaunchKernel(function, gx, gy, gz, bx, by, bz, sharedBytes, stream,
                       parameters, extra));
}

CUstream mgpuStreamCreate() {
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}
void mgpuStreamSynchronize(CUstream stream) {
  check(cuStreamSynchronize(stream));
}
void mgpuStreamDestroy(CUstream stream) { check(cuStreamDestroy(stream)); }

CUdeviceptr mgpuMemAlloc(uint64_t bytes, CUstream, bool) {
  CUdeviceptr buffer = 0;
  check(cuMemAlloc(&buffer, bytes));
  return buffer;
}
void mgpuMemFree(CUdeviceptr buffer, CUstream) { check(cuMemFree(buffer)); }
void mgpuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                CUstream stream) {
  check(cuMemcpyAsync(to, from, bytes, stream));
}
void mgpuMemset32(CUdeviceptr to, unsigned value, size_t count,
                  CUstream stream) {
  check(cuMemsetD32Async(to, value, count, stream));
}
}
