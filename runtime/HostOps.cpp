// The ABI's host ops: checks each one, and hands it to the device.

#include "Activity.h"
#include "Arguments.h"
#include "Call.h"
#include "Device.h"
#include "Diagnostics.h"
#include "LaunchTimer.h"
#include "heddle/Runtime/CallAbi.h"

#include <atomic>
#include <cinttypes>
#include <glob.h>
#include <mutex>
#include <unordered_set>

using namespace heddle;
using namespace heddle::runtime;
using abi::Token;

namespace {

/// The buffers that the program has allocated and not yet asked to free.
class LiveBuffers {
public:
  static LiveBuffers &get() {
    // Never destroyed, since other threads may outlive main.
    static auto &buffers = *new LiveBuffers;
    return buffers;
  }

  void add(void *buffer) {
    std::lock_guard lock(mutex);
    buffers.insert(buffer);
  }

  bool remove(void *buffer) {
    std::lock_guard lock(mutex);
    return buffers.erase(buffer);
  }

  bool contains(void *buffer) {
    std::lock_guard lock(mutex);
    return buffers.contains(buffer);
  }

private:
  std::mutex mutex;
  std::unordered_set<void *> buffers;
};

} // namespace

/// Null for the CPU.
static std::atomic<Device *> &getGpu() {
  static constinit std::atomic<Device *> ofProcess = nullptr;
  Call *call = Call::getCurrent();
  return call ? call->gpu : ofProcess;
}

Device &heddle::runtime::currentDevice() {
  Device *device = getGpu().load(std::memory_order_acquire);
  return device ? *device : cpuDevice();
}

bool heddle::runtime::isDeviceBuffer(void *buffer) {
  return LiveBuffers::get().contains(buffer);
}

/// The host must not go on with what a failed kernel left.
static Token resume(Token token) {
  Call::stopIfFailed();
  return token;
}

void heddleUseGpu(const char *where, int32_t number) {
  Activity activity(where);
  auto api = static_cast<abi::Api>(number);
  getGpu() = api == abi::Api::Vulkan ? &vulkanDevice() : &vendorDevice(api);
}

const char *heddleFindGpu(abi::Api api, abi::GpuInfo *info) {
  return api == abi::Api::Vulkan ? findVulkanGpu(*info)
                                 : findVendorGpu(api, *info);
}

bool heddleMayHaveVulkanGpu() {
  glob_t found{};
  bool exists = glob("/dev/{dri/renderD*,nvidiactl,dxg}", GLOB_BRACE, nullptr,
                     &found) == 0;
  globfree(&found);
  return exists;
}

void heddleListenToLaunches(decltype(LaunchTimer::listener) listener) {
  LaunchTimer::listener = listener;
}

Token heddleLaunch(const char *where, const abi::Order *order,
                   abi::Kernel *kernel, const abi::LaunchShape *shape,
                   const abi::Arguments *arguments) {
  if (std::optional<std::string> problem = findLaunchProblem(*shape))
    fail(where, "kernel '%s' is launched with %s", kernel->name,
         problem->c_str());
  Activity activity(where);
  return resume(currentDevice().launch(*order, *kernel, *shape, *arguments));
}

Token heddleWait(const char *where, const abi::Order *order) {
  Activity activity(where);
  return resume(currentDevice().wait(*order));
}

static Token allocate(const char *where, const abi::Order &order,
                      const abi::View &view, bool isShared, void *&buffer) {
  int64_t bytes = getDenseBytes(where, view);
  Activity activity(where);
  Token token = currentDevice().allocate(order, bytes, isShared, buffer);
  if (!buffer)
    fail(where, "cannot allocate %" PRId64 " bytes: out of memory", bytes);
  LiveBuffers::get().add(buffer);
  return resume(token);
}

Token heddleAlloc(const char *where, const abi::Order *order,
                  const abi::View *view, void **result) {
  return allocate(where, *order, *view, /*isShared=*/false, *result);
}

Token heddleAllocShared(const char *where, const abi::Order *order,
                        const abi::View *view, void **result) {
  return allocate(where, *order, *view, /*isShared=*/true, *result);
}

Token heddleFree(const char *where, const abi::Order *order, void *buffer) {
  if (!LiveBuffers::get().remove(buffer))
    fail(where,
         "cannot free the buffer at %p: it is already freed, or did not come "
         "from gpu.alloc",
         buffer);
  Activity activity(where);
  return resume(currentDevice().deallocate(*order, buffer));
}

Token heddleMemcpy(const char *where, const abi::Order *order,
                   const abi::View *to, const abi::View *from) {
  if (std::optional<std::string> problem = findCopyProblem(*to, *from))
    fail(where, "%s", problem->c_str());
  checkSizes(where, *to);
  Activity activity(where);
  return resume(currentDevice().copy(*order, *to, *from));
}

Token heddleMemset(const char *where, const abi::Order *order,
                   const abi::View *to, const void *element) {
  checkSizes(where, *to);
  Activity activity(where);
  return resume(currentDevice().fill(*order, *to, element));
}

void heddleSetDevice(const char *where, int32_t device) {
  if (device < 0)
    fail(where, "there is no device %" PRId32, device);
  Activity activity(where);
  currentDevice().select(device);
}

void heddleRegister(const char *where, const abi::View *view) {
  Activity activity(where);
  currentDevice().registerHost(*view);
}

void heddleUnregister(const char *where, const abi::View *view) {
  Activity activity(where);
  currentDevice().unregisterHost(*view);
}

void heddleHostAllocated(const abi::View *view) {
  currentDevice().noteHostBuffer(*view);
}

void heddleHostFreeing(const char *where, const void *address) {
  Activity activity(where);
  currentDevice().forgetHostBuffer(address);
}

void heddleSettle() { currentDevice().settle(); }
