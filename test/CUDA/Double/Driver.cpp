// A stand-in for NVIDIA's libcuda.so.1, written from its documentation.
//
// It prints each call that it gets, refuses what the driver refuses, and puts
// off a stream's work until something waits for it. Of kernels it runs only the
// one that proves a GPU.
//
//   CUDA_DOUBLE_FAIL="NAME CODE [N]"  The Nth call of NAME and all later ones
//                                     return CODE.
//   CUDA_DOUBLE_ATTRIBUTE_<id>=VALUE  Overrides a device attribute.
//   CUDA_DOUBLE_COUNT=N               The number of GPUs.
//   CUDA_DOUBLE_WRONG=1               The proof gets a wrong answer.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

namespace {

enum Result {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidPitch = 12,
  InvalidContext = 201,
  InvalidHandle = 400,
  NotFound = 500,
  AlreadyRegistered = 712,
  NotRegistered = 713,
};

constexpr size_t kTotalBytes = size_t{1} << 30;
constexpr int kMaxSharedBytes = 227 << 10;

struct Stream {
  void runUntil(size_t count) {
    while (finished < count)
      work[finished++]();
  }
  void drain() { runUntil(work.size()); }

  size_t id = 0;
  intptr_t gpu = 0;
  std::deque<std::function<void()>> work = {};
  size_t finished = 0;
};

struct Event {
  Stream *stream = nullptr;
  size_t count = 0;
};

struct Range {
  size_t bytes;
  /// "d1" for the first device buffer, "h1" for the first registered range.
  std::string name;
};

struct Side {
  size_t x, y;
  int memoryType;
  void *host;
  char *device;
  void *array;
  size_t pitch;
};

struct Copy2D {
  Side from, to;
  size_t width, height;
};

struct LaunchConfig {
  unsigned grid[3], block[3], sharedBytes;
  Stream *stream;
  const unsigned *attributes;
  unsigned numAttributes;
};

struct State {
  std::recursive_mutex mutex;
  /// The first is the default stream.
  std::deque<Stream> streams{1};
  std::deque<Event> events;
  /// The text of modules and the names of functions.
  std::deque<std::string> texts;
  std::map<const char *, Range> ranges;
  std::map<std::string, int> calls;
  int buffers = 0, registrations = 0;
};

// Never destroyed, since other threads may outlive main.
State &state = *new State;
/// A context is the number of its GPU, plus one.
thread_local intptr_t currentGpu = -1;

Stream &get(Stream *stream) { return stream ? *stream : state.streams[0]; }

/// The lowest range that overlaps the bytes at `address`.
auto findRange(const char *address, size_t bytes = 1) {
  return std::ranges::find_if(state.ranges, [&](const auto &entry) {
    return entry.first < address + bytes &&
           address < entry.first + entry.second.bytes;
  });
}

bool isPageable(const char *address) {
  return findRange(address) == state.ranges.end();
}

/// Whether the bytes lie within one range, or outside all.
bool isWhole(const char *address, size_t bytes) {
  auto range = findRange(address, bytes);
  return range == state.ranges.end() ||
         (range->first <= address &&
          address + bytes <= range->first + range->second.bytes);
}

std::string show(const std::string &text) { return text; }
std::string show(uint64_t number) { return std::to_string(number); }
std::string show(Stream *stream) { return "s" + show(get(stream).id); }
std::string show(const char *address) {
  auto range = findRange(address);
  if (range == state.ranges.end())
    return "pageable";
  return range->second.name +
         (address == range->first ? "" : "+" + show(address - range->first));
}
std::string show(const unsigned (&sizes)[3]) {
  return show(sizes[0]) + "x" + show(sizes[1]) + "x" + show(sizes[2]);
}

/// Records a call. Returns the error that it is to give, if any.
int record(const std::string &name, const auto &...arguments) {
  std::puts((name + ... + (" " + show(arguments))).c_str());

  const char *plan = std::getenv("CUDA_DOUBLE_FAIL");
  std::string failing;
  int code = 0;
  int first = 1;
  std::istringstream(plan ? plan : "") >> failing >> code >> first;
  if (name == failing && ++state.calls[name] >= first)
    return code;
  bool needsContext = name != "cuInit" && name != "cuCtxSetCurrent" &&
                      !name.starts_with("cuDevice");
  return needsContext && currentGpu < 0 ? InvalidContext : Success;
}

#define RECORD(...)                                                            \
  std::lock_guard lock(state.mutex);                                           \
  if (int error = record(__func__ __VA_OPT__(, ) __VA_ARGS__))                 \
  return error

int allocate(char **result, size_t bytes) {
  if (bytes == 0)
    return InvalidValue;
  if (bytes > kTotalBytes)
    return OutOfMemory;
  *result = new (std::align_val_t{256}) char[bytes];
  std::memset(*result, 0xCD, bytes);
  state.ranges[*result] = {bytes, "d" + show(++state.buffers)};
  return Success;
}

int forget(const char *address, char kind, Result otherwise) {
  auto range = state.ranges.find(address);
  if (range == state.ranges.end() || range->second.name[0] != kind)
    return otherwise;
  state.ranges.erase(range);
  return Success;
}

int copy(const Copy2D &plan, Stream &stream) {
  if (plan.width > std::min(plan.from.pitch, plan.to.pitch))
    return InvalidPitch;
  for (const Side &side : {plan.from, plan.to})
    if (!isWhole(side.device, (plan.height - 1) * side.pitch + plan.width))
      return InvalidValue;
  stream.work.emplace_back([plan] {
    for (size_t row = 0; row < plan.height; ++row)
      std::memcpy(plan.to.device + row * plan.to.pitch,
                  plan.from.device + row * plan.from.pitch, plan.width);
  });
  if (isPageable(plan.from.device) || isPageable(plan.to.device))
    stream.drain();
  return Success;
}

template <typename T>
int fill(char *to, T value, size_t count, Stream *stream) {
  if (reinterpret_cast<uintptr_t>(to) % sizeof(T) || isPageable(to) ||
      !isWhole(to, count * sizeof(T)))
    return InvalidValue;
  get(stream).work.emplace_back(
      [=] { std::fill_n(reinterpret_cast<T *>(to), count, value); });
  return Success;
}

/// Each 8 bytes, as an address if they are one that the GPU can reach.
std::string showParameters(const char *data, size_t bytes) {
  std::string text;
  for (size_t at = 0; at < bytes; at += sizeof(char *)) {
    const char *word = nullptr;
    std::memcpy(static_cast<void *>(&word), data + at,
                std::min(sizeof(char *), bytes - at));
    text += at ? " " : "";
    text +=
        isPageable(word) ? show(reinterpret_cast<uintptr_t>(word)) : show(word);
  }
  return "(" + text + ")";
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int cuGetErrorName(int code, const char **name) {
  static const std::map<int, const char *> names = {
      {OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
      {100, "CUDA_ERROR_NO_DEVICE"},
      {218, "CUDA_ERROR_INVALID_PTX"},
      {700, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {999, "CUDA_ERROR_UNKNOWN"}};
  *name = names.contains(code) ? names.at(code) : nullptr;
  return *name ? Success : InvalidValue;
}
int cuGetErrorString(int, const char **text) {
  *text = "as planned";
  return Success;
}

int cuInit(unsigned) {
  RECORD();
  return Success;
}
int cuDeviceGetCount(int *count) {
  const char *set = std::getenv("CUDA_DOUBLE_COUNT");
  *count = set ? std::stoi(set) : 1;
  return Success;
}
int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return Success;
}
int cuDeviceGetName(char *name, int bytes, int) {
  std::snprintf(name, bytes, "Double");
  return Success;
}
int cuDeviceGetAttribute(int *value, int id, int) {
  static const std::map<int, int> defaults = {
      {16, 4}, {39, 2048}, {75, 9}, {76, 0}, {91, 1}, {97, kMaxSharedBytes},
      {115, 1}};
  const char *set = std::getenv(("CUDA_DOUBLE_ATTRIBUTE_" + show(id)).c_str());
  if (!defaults.contains(id))
    return InvalidValue;
  *value = set ? std::stoi(set) : defaults.at(id);
  return Success;
}
int cuDeviceTotalMem_v2(size_t *bytes, int) {
  *bytes = kTotalBytes;
  return Success;
}
int cuDevicePrimaryCtxRetain(intptr_t *context, int device) {
  RECORD(device);
  *context = device + 1;
  return Success;
}
int cuCtxSetCurrent(intptr_t context) {
  RECORD(context - 1);
  currentGpu = context - 1;
  return Success;
}
int cuCtxSetLimit(int limit, size_t value) {
  RECORD(limit, value);
  return Success;
}

int cuStreamCreate(Stream **stream, unsigned) {
  RECORD();
  *stream =
      &state.streams.emplace_back(Stream{state.streams.size(), currentGpu});
  return Success;
}
int cuStreamSynchronize(Stream *stream) {
  RECORD(stream);
  get(stream).drain();
  return Success;
}
int cuEventCreate(Event **event, unsigned) {
  RECORD();
  *event = &state.events.emplace_back();
  return Success;
}
int cuEventRecord(Event *event, Stream *stream) {
  RECORD(stream);
  *event = {&get(stream), get(stream).work.size()};
  return Success;
}
int cuStreamWaitEvent(Stream *stream, Event *event, unsigned) {
  RECORD(stream, event->stream);
  get(stream).work.emplace_back(
      [then = *event] { get(then.stream).runUntil(then.count); });
  return Success;
}

int cuModuleLoadDataEx(std::string **module, const char *image, unsigned count,
                       const int *options, char **values) {
  constexpr int kErrorLog = 5;
  const char *target = std::strstr(image, ".target ");
  if (std::getenv("CUDA_DOUBLE_FAIL") && count > 0 && options[0] == kErrorLog)
    std::strcpy(values[0], "the assembler's log");
  RECORD(std::string(target, std::strcspn(target, "\n")));
  *module = &state.texts.emplace_back(image);
  return Success;
}
int cuModuleGetFunction(std::string **function, std::string *module,
                        const char *name) {
  RECORD(std::string(name));
  *function = &state.texts.emplace_back(name);
  return module->find(".entry " + **function + "(") == std::string::npos
             ? NotFound
             : Success;
}
int cuModuleGetGlobal_v2(char **address, size_t *, std::string *module,
                         const char *name) {
  RECORD(std::string(name));
  return module->find(name) == std::string::npos ? NotFound
                                                 : allocate(address, 4);
}
int cuFuncGetAttribute(int *value, int, std::string *) {
  *value = 0;
  return Success;
}
int cuFuncSetAttribute(std::string *, int attribute, int value) {
  RECORD(attribute, value);
  return value <= kMaxSharedBytes ? Success : InvalidValue;
}
int cuLaunchKernelEx(const LaunchConfig *config, std::string *function,
                     char **pointers, char **extra) {
  const char *data = extra ? extra[1] : nullptr;
  // Their number is not passed, so it shows the two that a memref starts with.
  std::string parameters =
      pointers
          ? "(" + show(*reinterpret_cast<const char **>(pointers[0])) + " " +
                show(*reinterpret_cast<const char **>(pointers[1])) + ")"
          : showParameters(data,
                           extra ? *reinterpret_cast<size_t *>(extra[3]) : 0);
  RECORD(*function, config->stream, config->grid, config->block,
         config->sharedBytes, parameters);
  if (get(config->stream).gpu != currentGpu)
    return InvalidHandle;
  if (std::ranges::count(config->grid, 0U))
    return InvalidValue;
  if (data && *function == "heddle_probe")
    get(config->stream)
        .work.emplace_back(
            [out = reinterpret_cast<uint32_t *const *>(data)[1]] {
              for (uint32_t id = 0; id < 32; ++id)
                out[id] = std::getenv("CUDA_DOUBLE_WRONG") ? 0 : 496 + id;
            });
  return Success;
}

int cuDeviceGetDefaultMemPool(void **pool, int) {
  *pool = &state;
  return Success;
}
int cuMemPoolSetAttribute(void *, int attribute, const uint64_t *value) {
  RECORD(attribute, *value);
  return Success;
}
int cuMemAllocAsync(char **result, size_t bytes, Stream *stream) {
  RECORD(bytes, stream);
  return allocate(result, bytes);
}
int cuMemAlloc_v2(char **result, size_t bytes) {
  RECORD(bytes);
  return allocate(result, bytes);
}
int cuMemAllocManaged(char **result, size_t bytes, unsigned) {
  RECORD(bytes);
  return allocate(result, bytes);
}
int cuMemFreeAsync(char *buffer, Stream *stream) {
  RECORD(buffer, stream);
  return forget(buffer, 'd', InvalidValue);
}
int cuMemFree_v2(char *buffer) {
  RECORD(buffer);
  return forget(buffer, 'd', InvalidValue);
}
int cuMemHostRegister_v2(char *address, size_t bytes, unsigned flags) {
  RECORD(bytes, flags);
  if (bytes == 0)
    return InvalidValue;
  if (findRange(address, bytes) != state.ranges.end())
    return AlreadyRegistered;
  state.ranges[address] = {bytes, "h" + show(++state.registrations)};
  return Success;
}
int cuMemHostUnregister(char *address) {
  RECORD(address);
  return forget(address, 'h', NotRegistered);
}
int cuMemHostGetDevicePointer_v2(char **result, char *address, unsigned) {
  std::lock_guard lock(state.mutex);
  *result = address;
  return isPageable(address) ? InvalidValue : Success;
}
int cuPointerGetAttribute(unsigned *type, int, char *address) {
  std::lock_guard lock(state.mutex);
  *type = 1;
  return isPageable(address) ? InvalidValue : Success;
}

int cuMemcpyAsync(char *to, char *from, size_t bytes, Stream *stream) {
  RECORD(to, from, bytes, stream);
  auto side = [&](char *address) {
    return Side{0, 0, 0, nullptr, address, nullptr, bytes};
  };
  return copy({side(from), side(to), bytes, 1}, get(stream));
}
int cuMemcpy2DAsync_v2(const Copy2D *plan, Stream *stream) {
  RECORD(plan->to.device, plan->to.pitch, plan->from.device, plan->from.pitch,
         plan->width, plan->height, stream);
  return copy(*plan, get(stream));
}

int cuTensorMapEncodeTiled(void *, int type, unsigned rank, char *data,
                           const uint64_t *sizes, const uint64_t *strides,
                           const uint32_t *box, const uint32_t *, int,
                           int swizzle, int, int) {
  RECORD(type, rank, data, sizes[0], strides[0], box[0], swizzle);
  return Success;
}

#define DEFINE_FILL(BITS)                                                      \
  int cuMemsetD##BITS##Async(char *to, uint##BITS##_t value, size_t count,     \
                             Stream *stream) {                                 \
    RECORD(to, value, count, stream);                                          \
    return fill(to, value, count, stream);                                     \
  }
DEFINE_FILL(8)
DEFINE_FILL(16)
DEFINE_FILL(32)
}
// NOLINTEND(readability-identifier-naming)
