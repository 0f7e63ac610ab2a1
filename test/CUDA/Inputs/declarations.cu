// Compiles only if the runtime agrees with NVIDIA's cuda.h.

#include "CUDA/Declarations.h"

#include <cuda.h>

using namespace heddle::runtime::vendor;
using namespace cuda;

#define SAME(OURS, THEIRS) static_assert(int(OURS) == int(THEIRS))
#define SAME_FIELD(OURS, OUR_FIELD, THEIRS, THEIR_FIELD)                       \
  static_assert(offsetof(OURS, OUR_FIELD) == offsetof(THEIRS, THEIR_FIELD))

SAME(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
SAME(Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(ThreadsPerMultiprocessor,
     CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
SAME(CapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(CapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(UsesHostPointers,
     CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
SAME(MaxSharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(HasMemoryPools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
SAME(kStaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(kMaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(Limit::StackBytes, CU_LIMIT_STACK_SIZE);
SAME(Limit::PrintfBytes, CU_LIMIT_PRINTF_FIFO_SIZE);
SAME(Limit::HeapBytes, CU_LIMIT_MALLOC_HEAP_SIZE);
SAME(JitOption::ErrorLog, CU_JIT_ERROR_LOG_BUFFER);
SAME(JitOption::ErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(kNonBlockingStream, CU_STREAM_NON_BLOCKING);
SAME(kUntimedEvent, CU_EVENT_DISABLE_TIMING);
SAME(kMapToDevice, CU_MEMHOSTREGISTER_DEVICEMAP);
SAME(kReadOnly, CU_MEMHOSTREGISTER_READ_ONLY);
SAME(kAttachGlobally, CU_MEM_ATTACH_GLOBAL);
SAME(kReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
SAME(kPointerMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(kUnifiedMemory, CU_MEMORYTYPE_UNIFIED);
SAME(kClusterDimension, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
SAME(PackedParameters{}.dataKey, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
SAME(PackedParameters{}.bytesKey, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);

SAME(sizeof(Copy2D), sizeof(CUDA_MEMCPY2D));
SAME_FIELD(Copy2D, from.memoryType, CUDA_MEMCPY2D, srcMemoryType);
SAME_FIELD(Copy2D, from.device, CUDA_MEMCPY2D, srcDevice);
SAME_FIELD(Copy2D, to.pitch, CUDA_MEMCPY2D, dstPitch);
SAME_FIELD(Copy2D, height, CUDA_MEMCPY2D, Height);
SAME(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
SAME_FIELD(LaunchAttribute, value, CUlaunchAttribute, value);
SAME(sizeof(LaunchConfig), sizeof(CUlaunchConfig));
SAME_FIELD(LaunchConfig, sharedBytes, CUlaunchConfig, sharedMemBytes);
SAME_FIELD(LaunchConfig, stream, CUlaunchConfig, hStream);
SAME_FIELD(LaunchConfig, numAttributes, CUlaunchConfig, numAttrs);
