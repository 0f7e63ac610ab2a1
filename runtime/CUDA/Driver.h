// The part of CUDA's driver API that Heddle uses, loaded when first needed.

#ifndef HEDDLE_RUNTIME_CUDA_DRIVER_H
#define HEDDLE_RUNTIME_CUDA_DRIVER_H

#include <cstddef>
#include <cstdint>
#include <string>

namespace heddle::runtime::cuda {

// These follow cuda.h, which a build does not need.

using Address = uintptr_t;
using ContextHandle = struct CUctx_st *;
using EventHandle = struct CUevent_st *;
using FunctionHandle = struct CUfunc_st *;
using ModuleHandle = struct CUmod_st *;
using PoolHandle = struct CUmemPoolHandle_st *;
using StreamHandle = struct CUstream_st *;

enum Result : int { Success = 0, OutOfMemory = 2 };

enum class DeviceAttribute : int {
  Multiprocessors = 16,
  ThreadsPerMultiprocessor = 39,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  UsesHostPointers = 91,
  MaxSharedBytes = 97,
  HasMemoryPools = 115,
};
enum class FunctionAttribute : int {
  StaticSharedBytes = 1,
  MaxDynamicSharedBytes = 8
};
enum class Limit : int { StackBytes = 0, PrintfBytes = 1, HeapBytes = 2 };
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };

inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr unsigned kUntimedEvent = 2;
inline constexpr unsigned kMapToDevice = 2;
inline constexpr unsigned kReadOnly = 8;
inline constexpr unsigned kAttachGlobally = 1;
inline constexpr int kReleaseThreshold = 4;
inline constexpr int kPointerMemoryType = 2;
inline constexpr int kUnifiedMemory = 4;
inline constexpr int kClusterDimension = 4;

/// CUDA_MEMCPY2D.
struct Copy2D {
  struct Side {
    size_t x = 0, y = 0;
    int memoryType = kUnifiedMemory;
    void *host = nullptr;
    Address device = 0;
    void *array = nullptr;
    size_t pitch = 0;
  };

  Side from, to;
  size_t widthBytes, height;
};

/// CUlaunchAttribute, for the size of a cluster.
struct LaunchAttribute {
  int id = kClusterDimension;
  alignas(8) unsigned value[16] = {};
};

/// CUlaunchConfig.
struct LaunchConfig {
  unsigned grid[3], block[3], sharedBytes;
  StreamHandle stream;
  LaunchAttribute *attributes;
  unsigned numAttributes;
};

/// The `extra` argument of a launch, which passes the parameters as one struct.
struct PackedParameters {
  uintptr_t dataKey = 1;
  const void *data;
  uintptr_t bytesKey = 2;
  const size_t *bytes;
  uintptr_t end = 0;
};

/// Ends the run at the current op, or at the launch that has faulted.
[[noreturn]] void failCall(const char *function, Result result);

struct Symbol {
  const char *name;
  void *address;
};

template <typename... Args>
class Function {
public:
  Function(Symbol symbol)
      : name(symbol.name),
        pointer(reinterpret_cast<decltype(pointer)>(symbol.address)) {}

  explicit operator bool() const { return pointer; }
  Result attempt(Args... args) const { return pointer(args...); }
  void check(Result result) const {
    if (result != Success)
      failCall(name, result);
  }
  void operator()(Args... args) const { check(attempt(args...)); }

private:
  const char *name;
  Result (*pointer)(Args...);
};

class Driver {
  void *library = open();

public:
  /// If not empty, why no function may be called.
  std::string problem;

  Function<unsigned> init = find("cuInit");
  Function<Result, const char **> errorName = find("cuGetErrorName");
  Function<Result, const char **> errorText = find("cuGetErrorString");
  Function<int *, int> getDevice = find("cuDeviceGet");
  Function<char *, int, int> getName = find("cuDeviceGetName");
  Function<int *, DeviceAttribute, int> getAttribute =
      find("cuDeviceGetAttribute");
  Function<size_t *, int> getTotalBytes = find("cuDeviceTotalMem_v2");
  Function<ContextHandle *, int> retainContext =
      find("cuDevicePrimaryCtxRetain");
  Function<ContextHandle> setContext = find("cuCtxSetCurrent");
  Function<Limit, size_t> setLimit = find("cuCtxSetLimit");

  Function<StreamHandle *, unsigned> createStream = find("cuStreamCreate");
  Function<StreamHandle> waitForStream = find("cuStreamSynchronize");
  Function<StreamHandle, EventHandle, unsigned> followEvent =
      find("cuStreamWaitEvent");
  Function<EventHandle *, unsigned> createEvent = find("cuEventCreate");
  Function<EventHandle, StreamHandle> recordEvent = find("cuEventRecord");

  Function<ModuleHandle *, const void *, unsigned, JitOption *, uintptr_t *>
      loadModule = find("cuModuleLoadDataEx");
  Function<FunctionHandle *, ModuleHandle, const char *> getFunction =
      find("cuModuleGetFunction");
  Function<Address *, size_t *, ModuleHandle, const char *> getGlobal =
      find("cuModuleGetGlobal_v2");
  Function<int *, FunctionAttribute, FunctionHandle> getFunctionAttribute =
      find("cuFuncGetAttribute");
  Function<FunctionHandle, FunctionAttribute, int> setFunctionAttribute =
      find("cuFuncSetAttribute");
  Function<const LaunchConfig *, FunctionHandle, void **, PackedParameters *>
      launch = find("cuLaunchKernelEx");

  Function<PoolHandle *, int> getPool = find("cuDeviceGetDefaultMemPool");
  Function<PoolHandle, int, void *> setPoolAttribute =
      find("cuMemPoolSetAttribute");
  Function<Address *, size_t, StreamHandle> allocateInOrder =
      find("cuMemAllocAsync");
  Function<Address, StreamHandle> freeInOrder = find("cuMemFreeAsync");
  Function<Address *, size_t> allocate = find("cuMemAlloc_v2");
  Function<Address *, size_t, unsigned> allocateManaged =
      find("cuMemAllocManaged");
  Function<Address> free = find("cuMemFree_v2");
  Function<Address, size_t, unsigned> registerHost =
      find("cuMemHostRegister_v2");
  Function<Address> unregisterHost = find("cuMemHostUnregister");
  Function<void *, int, Address> getPointerAttribute =
      find("cuPointerGetAttribute");

  Function<Address, Address, size_t, StreamHandle> copy = find("cuMemcpyAsync");
  Function<const Copy2D *, StreamHandle> copy2D = find("cuMemcpy2DAsync_v2");
  /// Address, pitch, value, width, height.
  template <typename T>
  using Fill = Function<Address, size_t, T, size_t, size_t, StreamHandle>;
  Fill<uint8_t> fill8 = find("cuMemsetD2D8Async");
  Fill<uint16_t> fill16 = find("cuMemsetD2D16Async");
  Fill<uint32_t> fill32 = find("cuMemsetD2D32Async");
  Function<void *, int, unsigned, void *, const uint64_t *, const uint64_t *,
           const uint32_t *, const uint32_t *, int, int, int, int>
      encodeTensorMap = find("cuTensorMapEncodeTiled", /*isNeeded=*/false);

  /// Such as "out of memory (CUDA_ERROR_OUT_OF_MEMORY)".
  std::string describe(Result result) const;

private:
  static void *open();
  Symbol find(const char *name, bool isNeeded = true);
};

const Driver &driver();

} // namespace heddle::runtime::cuda

#endif // HEDDLE_RUNTIME_CUDA_DRIVER_H
