// Keeps copies of host buffers on the device, and moves data only when it must.

#include "ExtentMap.h"
#include "heddle/Runtime/Abi.h"

#include <bit>
#include <mutex>
#include <utility>

using namespace heddle;
using namespace heddle::runtime;

namespace {
constexpr abi::Order kBlocking{};

struct Mirror {
  char *device = nullptr;
  /// Which side has data that the other lacks.
  bool isHostAhead = false, isDeviceAhead = false;
};

/// The buffer around an address, and a lock on all of them.
class Buffer {
public:
  explicit Buffer(const void *address)
      : entry(all.find(reinterpret_cast<uintptr_t>(address))) {}

  explicit operator bool() const { return entry; }
  Mirror *operator->() const { return &entry->value; }
  char *getHost() const { return std::bit_cast<char *>(entry->extent.begin); }

  void updateHost(const char *where) const {
    if (std::exchange(entry->value.isDeviceAhead, false))
      copy(where, getHost(), entry->value.device);
  }

  void updateDevice(const char *where) const {
    Mirror &mirror = entry->value;
    if (!mirror.device) {
      abi::View view = getView(nullptr);
      heddleAlloc(where, &kBlocking, &view,
                  reinterpret_cast<void **>(&mirror.device));
    }
    if (std::exchange(mirror.isHostAhead, false))
      copy(where, mirror.device, getHost());
  }

  void forget(const char *where) const {
    if (entry->value.device)
      heddleFree(where, &kBlocking, entry->value.device);
    all.erase(*entry);
  }

  // Never destroyed, since other threads may outlive main.
  static inline auto &all = *new ExtentMap<Mirror>;
  static inline std::recursive_mutex mutex;

private:
  abi::View getView(char *data) const {
    static constexpr int64_t kUnitStride = 1;
    return {data, 1, 1, &bytes, &kUnitStride};
  }

  void copy(const char *where, char *to, char *from) const {
    abi::View target = getView(to), source = getView(from);
    heddleMemcpy(where, &kBlocking, &target, &source);
  }

  std::lock_guard<std::recursive_mutex> lock{mutex};
  ExtentMap<Mirror>::Entry *entry;
  int64_t bytes =
      entry ? static_cast<int64_t>(entry->extent.end - entry->extent.begin) : 0;
};
} // namespace

void heddleStartMirroring(const abi::View *view, int32_t isBlank) {
  Extent extent = getExtent(*view);
  if (!view->data || extent.isEmpty())
    return;
  std::lock_guard lock(Buffer::mutex);
  // Something unseen may have freed an earlier buffer in this place.
  while (auto *stale = Buffer::all.find(extent))
    Buffer(std::bit_cast<void *>(stale->extent.begin)).forget(nullptr);
  Buffer::all.insert(extent, {.isHostAhead = !isBlank});
}

void heddleStopMirroring(const char *where, const void *base,
                         int32_t keepsData) {
  if (Buffer buffer{base}) {
    if (keepsData)
      buffer.updateHost(where);
    buffer.forget(where);
  }
}

void *heddleUseOnDevice(const char *where, void *base, int32_t writes) {
  Buffer buffer(base);
  if (!buffer)
    return base;
  buffer.updateDevice(where);
  buffer->isDeviceAhead |= writes != 0;
  return buffer->device + (static_cast<char *>(base) - buffer.getHost());
}

void heddleUseOnHost(const char *where, const void *base, int32_t writes) {
  if (Buffer buffer{base}) {
    buffer.updateHost(where);
    buffer->isHostAhead |= writes != 0;
  }
}
