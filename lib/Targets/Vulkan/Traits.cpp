// What a Vulkan device can do.

#include "heddle/Targets/Vulkan/Traits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace heddle;

static constexpr StringRef kWords[] = {"no-cooperativeMatrix",
                                       "no-externalMemoryHost",
                                       "no-shaderBufferInt64Atomics",
                                       "no-shaderFloat16",
                                       "no-shaderFloat64",
                                       "no-shaderInt16",
                                       "no-shaderInt8",
                                       "no-shaderSharedInt64Atomics",
                                       "no-shaderSignedZeroInfNanPreserve",
                                       "no-storageBuffer16BitAccess",
                                       "no-storageBuffer8BitAccess",
                                       "no-subgroupArithmetic",
                                       "shaderBufferFloat32AtomicAdd",
                                       "shaderDenormPreserve",
                                       "shaderRoundingModeRTE",
                                       "llvmpipe"};

Error VulkanTraits::read(StringRef text) {
  SmallVector<StringRef> entries;
  SplitString(text, entries, ",");
  for (StringRef entry : entries) {
    auto [key, value] = entry.split('=');
    int64_t *number = StringSwitch<int64_t *>(key)
                          .Case("subgroup", &subgroupSize)
                          .Case("threads", &maxThreads)
                          .Case("shared", &maxSharedBytes)
                          .Case("push", &maxPushBytes)
                          .Default(nullptr);
    if (key == "mma")
      products.push_back(value.str());
    else if (is_contained(kWords, entry))
      words.insert(entry);
    else if (!number || value.getAsInteger(10, *number) || *number < 1 ||
             *number > INT32_MAX)
      return createStringError("'" + entry +
                               "' is not a trait of a Vulkan device; expected "
                               "subgroup=N, threads=N, "
                               "shared=N, push=N, mma=SHAPE, " +
                               join(ArrayRef(kWords), ", "));
  }
  if (!isPowerOf2_64(subgroupSize) || subgroupSize > 64 || maxPushBytes < 128)
    return createStringError(
        "a Vulkan device needs a subgroup that is a power of two, up to 64, "
        "and 128 bytes of push constants");
  return Error::success();
}
