// Finds what programs can run on.

#include "Devices.h"
#include "Diagnostics.h"
#include "heddle/Driver/Machine.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Targets/NVIDIA/Architecture.h"

using namespace llvm;
using namespace heddle;

static constexpr StringLiteral kMissingTarget =
    "this version of Heddle has only the cpu and cuda targets";

Expected<CudaGpu> CudaGpu::find() {
  const char *name = nullptr;
  int32_t capability = 0;
  if (const char *problem = heddleFindCuda(&name, &capability))
    return createStringError(Twine(problem));
  Expected<Architecture> arch = Architecture::forCapability(capability);
  if (!arch)
    return arch.takeError();
  return CudaGpu{name, arch->name};
}

Error heddle::verifyTarget(heddle::Target target) {
  if (target == heddle::Target::Hip || target == heddle::Target::Vulkan)
    return createStringError(kMissingTarget);
  return Error::success();
}

static std::string describeCuda() {
  Expected<CudaGpu> gpu = CudaGpu::find();
  if (!gpu)
    return "unavailable: " + toString(gpu.takeError());
  std::string text = gpu->name + ", " + gpu->arch;
  const char *fault = heddleProveCuda();
  return fault ? "unavailable: " + text + ": " + fault : text;
}

LogicalResult heddle::listDevices() {
  Machine machine;
  if (failed(report(Machine::detect().moveInto(machine))))
    return failure();
  int64_t workers = heddleWorkerCount();
  outs() << "cpu     " << machine.cpu << ", " << machine.instructions << ", "
         << workers << (workers == 1 ? " worker" : " workers")
         << ", subgroups of " << abi::kSubgroupSize << "\n";
  outs() << "cuda    " << describeCuda() << "\n";
  for (StringRef name : {"hip     ", "vulkan  "})
    outs() << name << "unavailable: " << kMissingTarget << "\n";
  return success();
}
