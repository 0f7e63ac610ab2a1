// Finds what programs can run on.

#include "Devices.h"
#include "Compiler.h"
#include "Diagnostics.h"
#include "Libraries.h"
#include "Stages.h"
#include "heddle/Targets/NVIDIA/Architecture.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <mutex>

using namespace llvm;
using namespace heddle;

/// Each thread writes the sum of all ids, plus its own, to host memory.
static constexpr StringLiteral kProbe = R"(
module attributes {gpu.container_module} {
  gpu.module @probe {
    gpu.func @heddle_probe(%out: memref<32xi32>) kernel {
      %t = gpu.thread_id x
      %id = arith.index_cast %t : index to i32
      %sum = gpu.all_reduce add %id uniform {} : (i32) -> i32
      %answer = arith.addi %sum, %id : i32
      memref.store %answer, %out[%t] : memref<32xi32>
      gpu.return
    }
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %sum = arith.constant 496 : index
    %out = memref.alloc() : memref<32xi32>
    %none = arith.constant 0 : i32
    linalg.fill ins(%none : i32) outs(%out : memref<32xi32>)
    gpu.launch_func @probe::@heddle_probe blocks in (%c1, %c1, %c1)
        threads in (%c32, %c1, %c1) args(%out : memref<32xi32>)
    scf.for %t = %c0 to %c32 step %c1 {
      %answer = memref.load %out[%t] : memref<32xi32>
      %seen = arith.index_cast %answer : i32 to index
      %wanted = arith.addi %sum, %t : index
      %isRight = arith.cmpi eq, %seen, %wanted : index
      cf.assert %isRight, "it gave a wrong answer"
    }
    memref.dealloc %out : memref<32xi32>
    return
  }
})";

StringRef heddle::getApiName(Backend backend) {
  return backend == Backend::Cuda  ? "CUDA"
         : backend == Backend::Hip ? "HIP"
                                   : "Vulkan";
}

Expected<Gpu> Gpu::find(Backend backend) {
  abi::GpuInfo info{};
  if (const char *problem = heddleFindGpu(getApi(backend), &info))
    return createStringError(Twine(problem));
  Gpu gpu = {backend, info.name, info.arch, info.isSoftware};
  if (backend == Backend::Cuda) {
    Expected<Architecture> arch =
        Architecture::forCapability(std::stoi(gpu.arch));
    if (!arch)
      return arch.takeError();
    gpu.arch = arch->name;
  } else if (Error error = verifyArch(backend, gpu.arch)) {
    return error;
  }
  return gpu;
}

std::optional<Gpu> Gpu::findHardware(Backend backend) {
  if (backend == Backend::Vulkan && !heddleMayHaveVulkanGpu())
    return std::nullopt;
  std::optional<Gpu> gpu = expectedToOptional(find(backend));
  return gpu && gpu->isSoftware ? std::nullopt : gpu;
}

Error Gpu::prove(const Machine &machine) const {
  // A process may compile many programs.
  static std::mutex mutex;
  static std::map<Backend, std::string> outcomes;
  std::lock_guard lock(mutex);
  auto [outcome, isNew] = outcomes.try_emplace(backend);
  if (isNew)
    outcome->second = toString(runProbe(machine));
  return outcome->second.empty() ? Error::success()
                                 : createStringError(outcome->second);
}

Error Gpu::runProbe(const Machine &machine) const {
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(kProbe, "probe"), {});
  RunOptions options;
  options.pipeline = {.backend = backend,
                      .instructions = machine.instructions,
                      .arch = arch,
                      .isCautious = true};
  Libraries libraries;
  if (Error error = libraries.load({}))
    return error;
  options.target = backend;
  DiagnosticCapture ignored;
  auto objects = loadOrCompile(sources, options, machine, libraries, nullptr);
  if (!objects)
    return createStringError("a test kernel cannot be compiled for it");
  Expected<LinkedProgram> program = link(*objects, libraries);
  if (!program)
    return program.takeError();
  // It has no arguments to look at.
  const char *fault = heddleTry(
      reinterpret_cast<void (*)(void *)>(program->functions->first->entry));
  return fault ? createStringError("a test kernel failed: " + Twine(fault))
               : Error::success();
}

static std::string describe(Backend backend, const Machine &machine) {
  Expected<Gpu> gpu = Gpu::find(backend);
  if (!gpu)
    return "unavailable: " + toString(gpu.takeError());
  std::string text =
      gpu->name + (gpu->isSoftware ? ", on the CPU, " : ", ") + gpu->arch;
  Error fault = gpu->prove(machine);
  return fault ? "unavailable: " + text + ": " + toString(std::move(fault))
               : text;
}

LogicalResult heddle::listDevices() {
  Machine machine;
  if (failed(report(Machine::detect().moveInto(machine))))
    return failure();
  int64_t workers = heddleWorkerCount();
  outs() << "cpu     " << machine.cpu << ", " << machine.instructions << ", "
         << workers << (workers == 1 ? " worker" : " workers")
         << ", subgroups of " << abi::kSubgroupSize << "\n";
  for (Backend backend : kGpuBackends)
    outs() << formatv("{0,-8}{1}\n", getTargetName(backend),
                      describe(backend, machine));
  return success();
}
