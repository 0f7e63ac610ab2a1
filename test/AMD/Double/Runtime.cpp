// A stand-in for AMD's libamdhip64.so, written from its header.
//
// What HIP shares with CUDA goes to the stand-in for that, which prints it
// under CUDA's name. Registered memory has another address on this GPU.
//
//   HIP_DOUBLE_ARCH=NAME  The GPU's architecture.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

namespace {

constexpr int kInvalidValue = 1, kInvalidImage = 200;
constexpr uintptr_t kDeviceWindow = uintptr_t{0xA} << 60;

template <typename... Args>
int callCuda(const char *name, Args... arguments) {
  static void *cuda = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(Args...)>(dlsym(cuda, name))(arguments...);
}

} // namespace

// All their arguments are integers or pointers, which go in registers.
#define FORWARD(HIP, CUDA)                                                     \
  int HIP(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {                \
    return callCuda(#CUDA, a, b, c, d);                                        \
  }

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's.
extern "C" {

FORWARD(hipInit, cuInit)
FORWARD(hipGetDeviceCount, cuDeviceGetCount)
FORWARD(hipDeviceGet, cuDeviceGet)
FORWARD(hipDeviceGetName, cuDeviceGetName)
FORWARD(hipDeviceTotalMem, cuDeviceTotalMem_v2)
FORWARD(hipDeviceSetLimit, cuCtxSetLimit)
FORWARD(hipStreamCreateWithFlags, cuStreamCreate)
FORWARD(hipStreamSynchronize, cuStreamSynchronize)
FORWARD(hipStreamWaitEvent, cuStreamWaitEvent)
FORWARD(hipEventCreateWithFlags, cuEventCreate)
FORWARD(hipEventRecord, cuEventRecord)
FORWARD(hipModuleGetGlobal, cuModuleGetGlobal_v2)
FORWARD(hipFuncGetAttribute, cuFuncGetAttribute)
FORWARD(hipDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool)
FORWARD(hipMemPoolSetAttribute, cuMemPoolSetAttribute)
FORWARD(hipMallocAsync, cuMemAllocAsync)
FORWARD(hipFreeAsync, cuMemFreeAsync)
FORWARD(hipMalloc, cuMemAlloc_v2)
FORWARD(hipMallocManaged, cuMemAllocManaged)
FORWARD(hipFree, cuMemFree_v2)
FORWARD(hipHostRegister, cuMemHostRegister_v2)
FORWARD(hipHostUnregister, cuMemHostUnregister)
FORWARD(hipPointerGetAttribute, cuPointerGetAttribute)
FORWARD(hipMemsetD8Async, cuMemsetD8Async)
FORWARD(hipMemsetD16Async, cuMemsetD16Async)
FORWARD(hipMemsetD32Async, cuMemsetD32Async)

const char *hipGetErrorName(int) { return "hipErrorPlanned"; }
const char *hipGetErrorString(int) { return "as planned"; }

int hipDeviceGetAttribute(int *value, int id, int) {
  constexpr int kMaxSharedBytes = 74;
  *value = id == kMaxSharedBytes ? 64 << 10 : 1;
  return 0;
}
int hipGetDevicePropertiesR0000(char *properties, int) {
  const char *arch = std::getenv("HIP_DOUBLE_ARCH");
  std::snprintf(properties + 396, 256, "%s",
                arch ? arch : "gfx942:sramecc+:xnack-");
  return 0;
}
int hipSetDevice(int) {
  void *context = nullptr;
  callCuda("cuDevicePrimaryCtxRetain", &context, 0);
  return callCuda("cuCtxSetCurrent", context);
}

int hipModuleLoadData(const void **module, const void *image) {
  std::puts("hipModuleLoadData");
  *module = image;
  return std::memcmp(image, "\177ELF", 4) == 0 ? 0 : kInvalidImage;
}
int hipModuleGetFunction(const char **function, void *, const char *name) {
  *function = name;
  return 0;
}
int hipModuleLaunchKernel(const char *function, unsigned gridX, unsigned,
                          unsigned, unsigned blockX, unsigned, unsigned,
                          unsigned sharedBytes, void *, void **, void **extra) {
  if (!extra || reinterpret_cast<uintptr_t>(extra[4]) != 3)
    return kInvalidValue;
  std::printf("hipModuleLaunchKernel %s %u %u %u", function, gridX, blockX,
              sharedBytes);
  const auto *words = static_cast<uintptr_t *>(extra[1]);
  for (size_t i = 0; i < *static_cast<size_t *>(extra[3]) / sizeof(uintptr_t);
       ++i)
    std::printf(" %s", words[i] >= kDeviceWindow ? "mapped" : "-");
  std::puts("");
  return 0;
}

int hipHostGetDevicePointer(uintptr_t *result, uintptr_t address,
                            unsigned flags) {
  int error = callCuda("cuMemHostGetDevicePointer_v2", result, address, flags);
  *result += kDeviceWindow;
  return error;
}
int hipMemcpy2DAsync(char *to, size_t toPitch, char *from, size_t fromPitch,
                     size_t width, size_t height, int kind, void *stream) {
  int error = kind == 4 ? 0 : kInvalidValue;
  for (size_t row = 0; row < height && !error; ++row)
    error = callCuda("cuMemcpyAsync", to + row * toPitch,
                     from + row * fromPitch, width, stream);
  return error;
}
int hipMemcpyAsync(char *to, char *from, size_t bytes, int kind, void *stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
}
// NOLINTEND(readability-identifier-naming)
