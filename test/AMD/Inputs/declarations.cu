// Compiles only if the runtime agrees with AMD's hip_runtime_api.h.

#include "HIP/Declarations.h"

#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
using Properties = hipDeviceProp_tR0000;
#else
using Properties = hipDeviceProp_t;
#endif

using namespace heddle::runtime::vendor;
using namespace hip;

#define SAME(OURS, THEIRS) static_assert(int(OURS) == int(THEIRS))

SAME(OutOfMemory, hipErrorOutOfMemory);
SAME(Multiprocessors, hipDeviceAttributeMultiprocessorCount);
SAME(ThreadsPerMultiprocessor, hipDeviceAttributeMaxThreadsPerMultiProcessor);
SAME(MaxSharedBytes, hipDeviceAttributeMaxSharedMemoryPerBlock);
SAME(HasMemoryPools, hipDeviceAttributeMemoryPoolsSupported);
SAME(kStaticSharedBytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(kNonBlockingStream, hipStreamNonBlocking);
SAME(kUntimedEvent, hipEventDisableTiming);
SAME(kMapToDevice, hipHostRegisterMapped);
SAME(kAttachGlobally, hipMemAttachGlobal);
SAME(kReleaseThreshold, hipMemPoolAttrReleaseThreshold);
SAME(kPointerMemoryType, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(kAnyDirection, hipMemcpyDefault);
SAME(sizeof(PropertiesR0000), sizeof(Properties));
SAME(offsetof(PropertiesR0000, arch), offsetof(Properties, gcnArchName));
