// Gets a program ready to call in this process.

#include "Loader.h"
#include "Devices.h"
#include "Diagnostics.h"

using namespace mlir;
using namespace heddle;

std::optional<std::vector<std::string>>
Loader::compileForTarget(Profile *profile) {
  auto compile = [&](const RunOptions &chosen) {
    return loadOrCompile(sources, chosen, machine, libraries, profile);
  };
  auto adaptTo = [&](const Gpu &gpu) {
    RunOptions onGpu = options;
    onGpu.pipeline.backend = gpu.backend;
    onGpu.pipeline.arch = gpu.arch;
    onGpu.pipeline.isCautious = !options.target;
    return onGpu;
  };
  if (options.pipeline.delivery == Delivery::Emulated ||
      options.target == Backend::Cpu)
    return compile(options);
  if (options.target) {
    llvm::Expected<Gpu> gpu = Gpu::find(*options.target);
    if (gpu)
      return compile(options = adaptTo(*gpu));
    (void)reportError("cannot use " + getApiName(*options.target) + ": " +
                      toString(gpu.takeError()));
    return std::nullopt;
  }
  for (Backend backend : kGpuBackends) {
    DiagnosticCapture ignored;
    std::optional<Gpu> gpu = Gpu::findHardware(backend);
    if (auto objects = gpu ? compile(adaptTo(*gpu)) : std::nullopt;
        objects && !errorToBool(gpu->prove(machine))) {
      options = adaptTo(*gpu);
      return objects;
    }
  }
  return compile(options);
}

std::optional<LinkedProgram>
Loader::linkIfAny(const std::optional<std::vector<std::string>> &objects) {
  std::optional<LinkedProgram> program;
  if (objects)
    (void)report(link(*objects, libraries).moveInto(program));
  return program;
}

std::optional<LinkedProgram> Loader::load(RunOptions given, Profile *profile) {
  options = std::move(given);
  if (failed(report(libraries.load(options.sharedLibraries))) ||
      failed(report(Machine::detect().moveInto(machine))) ||
      failed(report(machine.verifyDataLayout(options.dataLayout))))
    return std::nullopt;
  options.pipeline.instructions = machine.instructions;
  return linkIfAny(compileForTarget(profile));
}

std::optional<LinkedProgram> Loader::loadMore(Selection selection) {
  RunOptions more = options;
  more.target = options.pipeline.backend;
  more.selection = std::move(selection);
  return linkIfAny(loadOrCompile(sources, more, machine, libraries, nullptr));
}
