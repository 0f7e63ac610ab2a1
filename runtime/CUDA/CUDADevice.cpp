// An NVIDIA GPU as a device.

#include "Activity.h"
#include "Arguments.h"
#include "CUDA/DeviceMemory.h"
#include "CUDA/Gpu.h"
#include "CUDA/Kernels.h"
#include "CUDA/Streams.h"
#include "CUDA/Transfers.h"
#include "Device.h"
#include "Diagnostics.h"
#include "LaunchTimer.h"

#include <array>
#include <bit>

namespace heddle::runtime::cuda {
namespace {

using abi::Order;
using abi::Token;
using abi::View;

void enterContext() {
  static constinit thread_local bool hasEntered = false;
  if (hasEntered)
    return;
  const Gpu &gpu = Gpu::get();
  if (!gpu.problem.empty())
    fail(Activity::current.where, "cannot use CUDA: %s", gpu.problem.c_str());
  driver().retainContext.check(gpu.enter());
  hasEntered = true;
}

std::vector<int64_t> getDenseStrides(const View &view) {
  std::vector<int64_t> strides(view.rank);
  for (int64_t dim = view.rank, stride = 1; dim-- > 0;
       stride *= view.sizes[dim])
    strides[dim] = stride;
  return strides;
}

/// A dense buffer with the sizes of a view.
class Staging {
public:
  explicit Staging(const View &model)
      : bytes(getDenseBytes(Activity::current.where, model)),
        strides(getDenseStrides(model)), view(model) {
    view.data = bytes.data();
    view.strides = strides.data();
  }

  const View &get() const { return view; }

private:
  std::vector<char> bytes;
  std::vector<int64_t> strides;
  View view;
};

class CUDADevice final : public Device {
public:
  Token launch(const Order &order, abi::Kernel &kernel,
               const abi::LaunchShape &shape,
               const abi::Arguments &arguments) override {
    Stream &stream =
        begin(order, kernel.flags & abi::Spins ? Streams::Start::Spin
                                               : Streams::Start::Join);
    if (std::ranges::count(shape.grid, 0))
      return streams.end(stream, order);
    LoadedKernel &loaded = kernels.load(kernel);
    checkLimits(kernel, loaded, shape);
    Hold hold;
    bool isSeenByHost =
        reach(arguments, hold) ||
        kernel.flags & (abi::Prints | abi::FollowsPointers | abi::Spins);
    if (kernel.flags & abi::FollowsPointers)
      host.reachAllBuffers();
    if (kernel.flags & abi::Prints &&
        std::ranges::none_of(streams.getSuspects(), [](Suspect other) {
          return other.kernel->flags & abi::Prints;
        }))
      loaded.resetPrintCounter();

    LaunchTimer timer(kernel);
    streams.addLaunch(stream, {Activity::current.where, &kernel});
    loaded.launch(shape, arguments, stream.handle);
    if (!hold.empty())
      streams.keep(stream, hold);
    // Most faults show in a kernel's first launch, which then gets the blame.
    Token token =
        streams.end(stream, order, /*mayRunOn=*/!isSeenByHost && loaded.hasRun);
    if (!order.async)
      loaded.hasRun.store(true, std::memory_order_relaxed);
    if (LaunchTimer::listener && !(order.async && kernel.flags & abi::Spins))
      streams.drain(stream);
    return token;
  }

  Token wait(const Order &order) override {
    if (order.async)
      return begin(order, Streams::Start::Fork).token;
    if (order.numDependencies > 0) {
      enterContext();
      streams.waitFor(order);
    } else {
      begin(order);
    }
    streams.settle();
    return 0;
  }

  Token allocate(const Order &order, int64_t bytes, bool isShared,
                 void *&buffer) override {
    Stream &stream = begin(order);
    Address address = memory.allocate(bytes, isShared, stream.handle);
    if (!address) {
      // Other streams may have yet to free theirs.
      streams.waitForAll();
      address = memory.allocate(bytes, isShared, stream.handle);
    }
    buffer = std::bit_cast<void *>(address);
    return streams.end(stream, order);
  }

  Token deallocate(const Order &order, void *buffer) override {
    Stream &stream = begin(order);
    auto address = reinterpret_cast<Address>(buffer);
    if (memory.find(address) != DeviceMemory::Kind::Pooled)
      streams.drain(stream);
    memory.deallocate(address, stream.handle);
    return streams.end(stream, order);
  }

  Token copy(const Order &order, const View &to, const View &from) override {
    Stream &stream = begin(order);
    if (getExtent(to).isEmpty())
      return streams.end(stream, order);
    bool toHost = isOnHost(to);
    bool fromHost = isOnHost(from);
    if (toHost && fromHost) {
      streams.drain(stream);
      copyStrided(to, from);
    } else if (toHost && needsStaging(to)) {
      Staging dense(to);
      copyOnDevice(dense.get(), from, stream.handle);
      streams.drain(stream);
      copyStrided(to, dense.get());
    } else if (fromHost && needsStaging(from)) {
      Staging dense(from);
      streams.drain(stream);
      copyStrided(dense.get(), from);
      copyOnDevice(to, dense.get(), stream.handle);
      streams.drain(stream);
    } else {
      copyOnDevice(to, from, stream.handle);
    }
    return streams.end(stream, order);
  }

  Token fill(const Order &order, const View &to, const void *element) override {
    Stream &stream = begin(order);
    if (isOnHost(to)) {
      streams.drain(stream);
      fillStrided(to, element);
    } else {
      fillOnDevice(to, element, stream.handle);
    }
    return streams.end(stream, order);
  }

  void finish() override {
    enterContext();
    streams.waitForAll();
  }

  const void *encode(const abi::TensorMap &map, const void *earlier) override {
    if (earlier)
      return earlier;
    Stream &stream = begin(Order{});
    if (!driver().encodeTensorMap)
      fail(Activity::current.where, "TMA needs a driver for CUDA 12");
    alignas(64) std::array<char, 128> encoded{};
    std::array<uint32_t, abi::TensorMap::kMaxRank> steps = {1, 1, 1, 1, 1};
    driver().encodeTensorMap(encoded.data(), map.type, map.rank, map.data,
                             map.sizes, map.strideBytes + 1, map.box,
                             steps.data(), /*interleave=*/0, map.swizzle,
                             map.promotion, map.fillsWithNaN);
    Address copy = 0;
    driver().allocate(&copy, encoded.size());
    driver().copy(copy, reinterpret_cast<Address>(encoded.data()),
                  encoded.size(), stream.handle);
    streams.end(stream, Order{});
    return std::bit_cast<void *>(copy);
  }

  void registerHost(const View &view) override {
    enterContext();
    if (isOnHost(view))
      host.addRegistration(getExtent(view));
  }

  void unregisterHost(const View &view) override {
    release(host.takeRegistration(getExtent(view)));
  }

  void noteHostBuffer(const View &view) override {
    enterContext();
    if (Extent extent = getExtent(view); view.data && !extent.isEmpty())
      host.addBuffer(extent);
  }

  void forgetHostBuffer(const void *address) override {
    release(host.takeBuffer(reinterpret_cast<Address>(address)));
  }

  void settle() override { streams.settle(); }

  std::vector<Suspect> getSuspects() { return streams.getSuspects(); }

private:
  Stream &begin(const Order &order,
                Streams::Start start = Streams::Start::Join) {
    enterContext();
    return streams.begin(order, start);
  }

  void release(const Hold &hold) {
    if (hold.empty())
      return;
    begin(Order{});
    host.release(hold);
  }

  /// Memory that a library has had from CUDA counts as the device's.
  bool isOnHost(const View &view) {
    Extent extent = getExtent(view);
    if (memory.find(extent.begin))
      return false;
    unsigned type = 0;
    return host.getState(extent) != HostMemory::State::Unknown ||
           driver().getPointerAttribute.attempt(&type, kPointerMemoryType,
                                                extent.begin) != Success;
  }

  /// The host gathers small pieces faster than the driver does.
  bool needsStaging(const View &view) {
    std::vector<int64_t> strides = getDenseStrides(view);
    View dense = view;
    dense.strides = strides.data();
    return host.getState(getExtent(view)) == HostMemory::State::Mixed ||
           !planCopy(dense, view).loops.empty();
  }

  /// Returns whether the host can access any of the buffers.
  bool reach(const abi::Arguments &arguments, Hold &hold) {
    bool isSeenByHost = false;
    for (const View *buffer :
         std::span(arguments.buffers, arguments.numBuffers)) {
      Extent extent = getExtent(*buffer);
      if (extent.isEmpty() || !buffer->data)
        continue;
      std::optional<DeviceMemory::Kind> kind = memory.find(extent.begin);
      isSeenByHost |= !kind || kind == DeviceMemory::Kind::Managed;
      if (kind || !isOnHost(*buffer))
        continue;
      if (!Gpu::get().attribute(DeviceAttribute::UsesHostPointers))
        fail(Activity::current.where,
             "this GPU cannot use the host's pointers; copy the data to a "
             "gpu.alloc buffer");
      host.reach(extent, hold);
    }
    return isSeenByHost;
  }

  static void checkLimits(const abi::Kernel &kernel, const LoadedKernel &loaded,
                          const abi::LaunchShape &shape) {
    std::optional<std::string> problem = findGpuShapeProblem(shape);
    if (shape.dynamicSharedBytes > loaded.maxDynamicBytes)
      problem = std::to_string(shape.dynamicSharedBytes) +
                " bytes of dynamic shared memory, but this GPU has room for " +
                std::to_string(loaded.maxDynamicBytes);
    if (problem)
      fail(Activity::current.where, "kernel '%s' is launched with %s",
           kernel.name, problem->c_str());
  }

  HostMemory host;
  DeviceMemory memory;
  Streams streams{host};
  Kernels kernels;
};

constinit std::atomic<CUDADevice *> opened = nullptr;

/// The errors that a running kernel causes, and that any later call reports.
bool isKernelFault(Result result) {
  constexpr int kIllegalAddress = 700, kTimeout = 702, kAssertion = 710,
                kStackError = 714, kLaunchFailed = 719;
  return result == kIllegalAddress || result == kTimeout ||
         result == kAssertion ||
         (result >= kStackError && result <= kLaunchFailed);
}

} // namespace

void failCall(const char *function, Result result) {
  std::string cause = driver().describe(result);
  std::vector<Suspect> suspects;
  if (opened && isKernelFault(result))
    suspects = opened.load()->getSuspects();
  if (suspects.empty())
    fail(Activity::current.where, "%s failed: %s", function, cause.c_str());
  beginError(suspects.front().where, "kernel '%s'%s faulted: %s",
             suspects.front().kernel->name,
             suspects.size() > 1 ? ", or another that was running," : "",
             cause.c_str());
  for (Suspect other : std::span(suspects).subspan(1))
    addNote(other.where, "kernel '%s' had not finished either",
            other.kernel->name);
  endError();
}

} // namespace heddle::runtime::cuda

heddle::runtime::Device &heddle::runtime::cudaDevice() {
  cuda::enterContext();
  // Never destroyed, since other threads may outlive main.
  static auto &device = *(cuda::opened = new cuda::CUDADevice);
  return device;
}
