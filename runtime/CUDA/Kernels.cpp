// Loads each image and each kernel once, and launches them.

#include "CUDA/Kernels.h"

#include "Activity.h"
#include "CUDA/Gpu.h"
#include "Diagnostics.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace heddle::runtime::cuda {

/// The driver's defaults are small, and cannot be raised after a launch that
/// has used them.
void Kernels::raiseLimits(int64_t flags) {
  constexpr size_t kMaxStackBytes = 256 << 10;
  // Room for 32 arguments, and for what the driver adds.
  constexpr size_t kBytesPerPrint = 512;
  flags &= ~provided;
  provided |= flags;
  const Gpu &gpu = Gpu::get();
  size_t total = 0;
  driver().getTotalBytes(&total, gpu.device);
  if (flags & abi::Prints)
    driver().setLimit(Limit::PrintfBytes, abi::kMaxGpuPrints * kBytesPerPrint);
  if (flags & abi::Allocates)
    driver().setLimit(Limit::HeapBytes, total / 16);
  if (flags & abi::GrowsStack) {
    // Each thread that can be resident gets one.
    size_t threads =
        static_cast<size_t>(gpu.attribute(DeviceAttribute::Multiprocessors)) *
        gpu.attribute(DeviceAttribute::ThreadsPerMultiprocessor);
    driver().setLimit(
        Limit::StackBytes,
        std::min(total / 4 / std::max<size_t>(threads, 1), kMaxStackBytes));
  }
}

ModuleHandle Kernels::load(const abi::Image &image) {
  ModuleHandle &module = modules[&image];
  if (module)
    return module;
  raiseLimits(image.flags);
  std::array<char, 4096> log{};
  std::array options = {JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<uintptr_t, 2> values = {reinterpret_cast<uintptr_t>(log.data()),
                                     log.size() - 1};
  Result result = driver().loadModule.attempt(
      &module, image.text, options.size(), options.data(), values.data());
  if (result != Success && log.front())
    fail(Activity::current.where, "NVIDIA's driver refuses the kernels: %s\n%s",
         driver().describe(result).c_str(), log.data());
  driver().loadModule.check(result);

  // To load a kernel can wait for those that run, which may be waiting for it.
  std::istringstream symbols(image.flags & abi::Spins ? image.symbols : "");
  FunctionHandle function = nullptr;
  for (std::string symbol; symbols >> symbol;)
    driver().getFunction(&function, module, symbol.c_str());
  return module;
}

LoadedKernel &Kernels::load(const abi::Kernel &kernel) {
  std::lock_guard lock(mutex);
  LoadedKernel &loaded = kernels[&kernel];
  if (loaded.function)
    return loaded;
  driver().getFunction(&loaded.function, load(*kernel.image), kernel.symbol);
  int staticBytes = 0;
  driver().getFunctionAttribute(
      &staticBytes, FunctionAttribute::StaticSharedBytes, loaded.function);
  // Without this, a launch gets 48 KiB at most.
  int most =
      Gpu::get().attribute(DeviceAttribute::MaxSharedBytes) - staticBytes;
  driver().setFunctionAttribute(loaded.function,
                                FunctionAttribute::MaxDynamicSharedBytes, most);
  loaded.maxDynamicBytes = most;
  if (kernel.flags & abi::Prints)
    driver().getGlobal(&loaded.printCounter, nullptr, load(*kernel.image),
                       abi::kPrintCounter);
  return loaded;
}

void LoadedKernel::resetPrintCounter() const {
  // No other op uses the default stream, or waits for it.
  driver().fill32(printCounter, sizeof(uint32_t), 0, 1, 1, nullptr);
  driver().waitForStream(nullptr);
}

void LoadedKernel::launch(const abi::LaunchShape &shape,
                          const abi::Arguments &arguments,
                          StreamHandle stream) const {
  LaunchAttribute cluster;
  LaunchConfig config = {
      {},     {},       static_cast<unsigned>(shape.dynamicSharedBytes),
      stream, &cluster, std::ranges::count(shape.cluster, 1) == 3 ? 0U : 1U};
  std::ranges::copy(shape.grid, config.grid);
  std::ranges::copy(shape.block, config.block);
  std::ranges::copy(shape.cluster, cluster.value);
  size_t bytes = arguments.bytes;
  PackedParameters parameters = {.data = arguments.data, .bytes = &bytes};
  driver().launch(&config, function, nullptr,
                  bytes > 0 ? &parameters : nullptr);
}

} // namespace heddle::runtime::cuda
