// The contract between compiled programs and libheddle_runtime.
//
// A `where` argument is the "FILE:LINE:COL" of the op that made the call. A
// call that fails reports there and ends the process with status 1, or else
// the heddleInvoke that it is part of.

#ifndef HEDDLE_RUNTIME_ABI_H
#define HEDDLE_RUNTIME_ABI_H

#include <cstdint>

#define HEDDLE_EXPORT extern "C" __attribute__((visibility("default")))

namespace heddle::abi {

/// On the CPU unless it is told otherwise, and on NVIDIA's GPUs.
inline constexpr int64_t kSubgroupSize = 32;
inline constexpr int64_t kMaxSubgroupSize = 64;
inline constexpr int64_t kMaxBlockThreads = 1024;
inline constexpr int64_t kMaxGridDim = INT32_MAX;
inline constexpr int64_t kMaxGpuGridYZ = 65535;
inline constexpr int64_t kMaxGpuBlockZ = 64;
/// The calls of printf that a GPU keeps, until the host next waits for it.
inline constexpr int64_t kMaxGpuPrints = int64_t{1} << 17;
/// The variable of an image that counts them.
inline constexpr const char *kPrintCounter = "$printed";
/// For a kernel's static workgroup memory, and again for its dynamic memory.
inline constexpr int64_t kMaxWorkgroupBytes = int64_t{16} << 20;
inline constexpr int64_t kMaxPrivateBytes = int64_t{512} << 10;
/// The most that a vector kernel keeps in buffers on its worker's stack.
inline constexpr int64_t kMaxStackBufferBytes = int64_t{256} << 10;
/// Of every buffer that the runtime hands out.
inline constexpr int64_t kBufferAlignment = 128;

struct LaunchShape {
  int64_t grid[3];
  int64_t block[3];
  /// In blocks; all ones for a launch without clusters.
  int64_t cluster[3];
  int64_t dynamicSharedBytes;
};

/// What a running kernel knows of its place in the launch.
struct Context {
  LaunchShape shape;
  int64_t blockId[3];
  /// Vector engine: one call runs the blocks from blockId[0] up to this x.
  int64_t blockEndX;
  /// Reference engine: the thread that is running.
  int64_t threadId[3];
  /// Kernel::scratchBytes of memory that belongs to the running block.
  void *scratch;
  void *dynamicShared;
};

enum KernelFlags : int64_t {
  /// The entry runs one thread, on the reference engine. Without this flag it
  /// runs whole blocks.
  PerThread = 1,
  /// The kernel calls heddleSync, heddleExchange, heddleReduce or heddleSpin,
  /// so the threads of a PerThread kernel need fibers.
  Yields = 2,
  /// The kernel may wait for another thread, block or launch by polling memory.
  Spins = 4,
  /// The blocks of one call share vectors, so a call should have several.
  FusesBlocks = 8,

  // On a GPU:
  Prints = 16,
  /// It may reach memory through pointers that it loads or computes.
  FollowsPointers = 32,
  /// The size of its stack is not known, as with recursion.
  GrowsStack = 64,
  Allocates = 128,
};

/// The ways to reach a GPU.
enum class Api : uint8_t { Cuda, Hip, Vulkan };

/// GPU code: PTX, an AMD code object or SPIR-V.
struct Image {
  /// A zero follows its `bytes`.
  const char *code;
  int64_t bytes;
  /// Those that any of its kernels has.
  int64_t flags;
  /// The symbols of its kernels, each followed by a space.
  const char *symbols;
  /// For Vulkan: the texts that its log refers to. See VulkanAbi.h.
  const char *messages;
};

struct Kernel {
  void (*entry)(const void *arguments, const Context *context);
  const char *name;
  const char *where;
  int64_t flags;
  int64_t scratchBytes;
  /// PerThread kernels: the static size of one thread's buffers on its stack.
  int64_t privateBytes;
  /// Zero at first, and the runtime's to use: what it has learnt of the kernel.
  int64_t history;
  /// On a GPU, these stand for `entry`.
  const Image *image = nullptr;
  const char *symbol = nullptr;
  /// For the reference engine.
  int64_t subgroupSize = kSubgroupSize;
};

/// A !gpu.async.token. It is a plain value that owns nothing, so a program may
/// drop it or use it many times.
using Token = int64_t;

/// How one host op is ordered against others.
struct Order {
  /// Zero for a blocking op, whose returned token means nothing.
  int64_t async;
  int64_t numDependencies;
  const Token *dependencies;
};

/// A strided view of memory. Strides count elements.
struct View {
  /// The first element, with the memref's offset applied.
  void *data;
  int64_t elementBytes;
  int64_t rank;
  const int64_t *sizes;
  const int64_t *strides;
  /// For the checker: an address in the buffer that is meant, or null.
  const void *base = nullptr;
};

/// What a launch passes to its kernel.
struct Arguments {
  const void *data;
  int64_t bytes;
  /// On a GPU: the memory that they point to.
  int64_t numBuffers = 0;
  const View *const *buffers = nullptr;
  /// Where in `data` the pointer to each is, or -1 if it is elsewhere.
  const int64_t *pointerOffsets = nullptr;
};

/// What TMA knows of a tensor. Dimensions go from the innermost outwards, and
/// the kinds are numbered as in cuda.h.
struct TensorMap {
  static constexpr int64_t kMaxRank = 5;

  char *data;
  int64_t rank, elementBytes;
  int64_t type, swizzle, promotion, fillsWithNaN;
  uint64_t sizes[kMaxRank], strideBytes[kMaxRank];
  uint32_t box[kMaxRank];
};

struct GpuInfo {
  const char *name;
  /// A compute capability such as "90", a name such as "gfx942", or a Vulkan
  /// device's traits.
  const char *arch;
  /// It is a driver that runs on the CPU.
  bool isSoftware;
};

/// The threads that meet at a site.
enum Scope : int32_t {
  /// The threads of one subgroup that reach this site.
  SubgroupScope,
  /// The threads of the block that reach this site.
  BlockScope,
  /// As BlockScope, but all barriers count as one site, as on NVIDIA.
  BarrierScope,
};

/// Does `*accumulator = *accumulator OP *operand`.
using Combiner = void (*)(void *accumulator, const void *operand);

} // namespace heddle::abi

// Host ops. What the pointers refer to is copied before an async call returns,
// except for the kernel, `where` and the elements of a view.

HEDDLE_EXPORT heddle::abi::Token
heddleLaunch(const char *where, const heddle::abi::Order *order,
             heddle::abi::Kernel *kernel, const heddle::abi::LaunchShape *shape,
             const heddle::abi::Arguments *arguments);
HEDDLE_EXPORT heddle::abi::Token heddleWait(const char *where,
                                            const heddle::abi::Order *order);
/// Sets `*result` at once. `view` gives the element size and the sizes.
HEDDLE_EXPORT heddle::abi::Token heddleAlloc(const char *where,
                                             const heddle::abi::Order *order,
                                             const heddle::abi::View *view,
                                             void **result);
/// The same, for memory that the host can access too.
HEDDLE_EXPORT heddle::abi::Token
heddleAllocShared(const char *where, const heddle::abi::Order *order,
                  const heddle::abi::View *view, void **result);
HEDDLE_EXPORT heddle::abi::Token
heddleFree(const char *where, const heddle::abi::Order *order, void *buffer);
HEDDLE_EXPORT heddle::abi::Token heddleMemcpy(const char *where,
                                              const heddle::abi::Order *order,
                                              const heddle::abi::View *to,
                                              const heddle::abi::View *from);
/// `element` points at `to->elementBytes` bytes.
HEDDLE_EXPORT heddle::abi::Token heddleMemset(const char *where,
                                              const heddle::abi::Order *order,
                                              const heddle::abi::View *to,
                                              const void *element);
HEDDLE_EXPORT void heddleSetDevice(const char *where, int32_t device);
/// nvgpu.tma.create.descriptor, with the arguments of upstream's function for
/// it.
HEDDLE_EXPORT const void *
heddleEncodeTensorMap(const char *where, int64_t rank, const void *memref,
                      int64_t type, int64_t interleave, int64_t swizzle,
                      int64_t promotion, int64_t fill, const int64_t *box);

// What host code for a GPU also calls.

/// Makes the host ops use a GPU, which they otherwise do not. `api` is an Api.
HEDDLE_EXPORT void heddleUseGpu(const char *where, int32_t api);
HEDDLE_EXPORT void heddleRegister(const char *where,
                                  const heddle::abi::View *view);
HEDDLE_EXPORT void heddleUnregister(const char *where,
                                    const heddle::abi::View *view);
/// These come after a memref.alloc, and before a memref.dealloc.
HEDDLE_EXPORT void heddleHostAllocated(const heddle::abi::View *view);
HEDDLE_EXPORT void heddleHostFreeing(const char *where, const void *address);
/// A blocking launch may return early, if only a clock or another thread could
/// tell. This waits for those of the calling thread.
HEDDLE_EXPORT void heddleSettle();

// Host buffers with a copy on the device, for offloaded loops. A `base` that is
// in no such buffer is left alone.

/// `isBlank` says that the host will call heddleUseOnHost before it writes.
HEDDLE_EXPORT void heddleStartMirroring(const heddle::abi::View *buffer,
                                        int32_t isBlank);
HEDDLE_EXPORT void heddleStopMirroring(const char *where, const void *base,
                                       int32_t keepsData);
/// These bring one side up to date. The first returns its address for `base`.
HEDDLE_EXPORT void *heddleUseOnDevice(const char *where, void *base,
                                      int32_t writes);
HEDDLE_EXPORT void heddleUseOnHost(const char *where, const void *base,
                                   int32_t writes);

// Assertions.

/// Ends the run for a cf.assert on the host.
HEDDLE_EXPORT void heddleHostAssertFailed(const char *where,
                                          const char *message);
/// Records one failing thread. `origin` is CUDA's "FILE:LINE: FUNCTION".
HEDDLE_EXPORT void heddleAssertFailed(const char *where, const char *origin,
                                      const char *message, int64_t blockX,
                                      int64_t blockY, int64_t blockZ,
                                      int64_t threadX, int64_t threadY,
                                      int64_t threadZ);
/// Ends the run, once a subgroup's failing threads have all been recorded.
HEDDLE_EXPORT void heddleAssertExit();

// Faults.

/// These end the run, on the host or in a kernel.
HEDDLE_EXPORT void heddleDividedByZero(const char *where);
HEDDLE_EXPORT void heddleAllocationFailed(const char *where);
/// Lets a thread that the runtime did not start report a stack overflow.
HEDDLE_EXPORT void heddleAdoptThread();

// The reference engine. Sites are numbered in program order within a function.

HEDDLE_EXPORT const heddle::abi::Context *heddleContext();
HEDDLE_EXPORT void heddleSync(int32_t site, heddle::abi::Scope scope);
/// Replaces `*value` with that of `lane`, if that lane takes part.
HEDDLE_EXPORT void heddleExchange(int32_t site, void *value, int64_t bytes,
                                  int32_t lane);
/// Replaces `*value` with the reduction over the threads that take part.
///
/// The order is fixed, and the vector engine's too. In BlockScope each lane
/// first folds its subgroups in order. Then lane i takes in lane i + d, for d
/// from clusterSize * clusterStride / 2 down by halves to clusterStride.
HEDDLE_EXPORT void heddleReduce(int32_t site, heddle::abi::Scope scope,
                                void *value, int64_t bytes,
                                heddle::abi::Combiner combine,
                                int32_t clusterSize, int32_t clusterStride);
/// These stand around a call, at `site`, to a function that has sites.
HEDDLE_EXPORT void heddleEnterCall(int32_t site);
HEDDLE_EXPORT void heddleLeaveCall();

/// Lets other threads, blocks and launches run. Either engine calls it in each
/// round of a polling loop.
HEDDLE_EXPORT void heddleSpin();

// For the program that hosts a run.

/// Calls `body` on a large stack, with faults turned into messages, then waits
/// for all device work and flushes stdout. `showSource`, if not null, prints
/// the source line of a `where` to stderr after each error's first line.
HEDDLE_EXPORT void heddleRunMain(void (*body)(void *), void *argument,
                                 const char *where,
                                 void (*showSource)(const char *where));
/// Has `listener` called after each launch, on the thread that ran it, with
/// times in nanoseconds of the steady clock. Call it before the run.
HEDDLE_EXPORT void
heddleListenToLaunches(void (*listener)(const heddle::abi::Kernel *kernel,
                                        int64_t start, int64_t end));
/// Has `listener` called after the error of a run that fails, possibly in a
/// signal handler. It returns the process's exit status.
HEDDLE_EXPORT void heddleListenToFailure(int (*listener)());
/// Finds the GPU that a run with `api` would use. Returns why there is none, or
/// else null.
HEDDLE_EXPORT const char *heddleFindGpu(heddle::abi::Api api,
                                        heddle::abi::GpuInfo *info);
/// Calls `body` before a run. Where that would end the process, or takes too
/// long, returns the error, and the GPU that it used must be left alone.
HEDDLE_EXPORT const char *heddleTry(void (*body)(void *));
/// How many threads share the blocks of a launch.
HEDDLE_EXPORT int64_t heddleWorkerCount();

#endif // HEDDLE_RUNTIME_ABI_H
