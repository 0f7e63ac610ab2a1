// The events that a program compiled for `heddle check` sends to the runtime.
//
// A `site` is an index into the table given to heddleCheckBegin. A `base` is an
// address in the buffer that the program means to use.

#ifndef HEDDLE_RUNTIME_CHECKABI_H
#define HEDDLE_RUNTIME_CHECKABI_H

#include "heddle/Runtime/Abi.h"

namespace heddle::abi {

/// The most workgroup memory that a GPU gives a block: static on AMD's, and in
/// all on NVIDIA's.
inline constexpr int64_t kMaxGpuStaticBytes = 64 << 10;
inline constexpr int64_t kMaxGpuWorkgroupBytes = 227 << 10;

enum SiteFlags : int64_t {
  // Of an access.
  Writes = 1 << 0,
  Atomic = 1 << 1,
  /// Something must have written the element.
  NeedsValue = 1 << 2,
  /// An atomic whose result is used.
  Acquires = 1 << 3,
  Frees = 1 << 4,
  Copies = 1 << 5,

  // Of an allocation.
  OnHost = 1 << 6,
  OnDevice = 1 << 7,
  InWorkgroup = 1 << 8,
  Private = 1 << 9,
  Initialized = 1 << 10,

  // Of a collective.
  /// All threads of the block, or of the subgroup, must take part.
  Uniform = 1 << 11,

  // Of a launch. It also has Atomic and Acquires if an access in the kernel
  // has.
  /// The kernel's own API has no registration, and copies its buffers.
  ReachesHost = 1 << 13,
  /// The kernel has collectives other than barriers.
  Interleaves = 1 << 14,

  /// Of a load that heeds its Permit. In workgroup memory, nothing writes to
  /// the buffer between the barriers around the load. Elsewhere, the launch
  /// writes only to the buffers that heddleCheckTarget has named.
  Quiet = 1 << 15,
  /// Of a matrix's element, which no one lane accesses, and of its launch.
  BySubgroup = 1 << 12,
  /// Of an access that is the same whatever the kernel's atomics return. If
  /// they come before it in this run, that is luck.
  IgnoresAtomics = 1 << 16,
};

/// An op that sends events.
struct Site {
  /// Offsets into the table's strings: "FILE:LINE:COL", and what to call it.
  int64_t where;
  int64_t text;
  /// The bytes of an element or of a launch's static workgroup memory, or how
  /// many lanes of a shuffle get a result.
  int64_t size;
  int64_t flags;
  /// Its function's number times 64, plus the bit that stands for it as a load.
  int64_t source;
  /// The bits of the loads that decide whether it runs, and at which address.
  uint64_t sources;
};

/// Addresses at which a site's load needs no event, since none could be a
/// fault.
struct Permit {
  const void *begin;
  uint64_t count;
};

enum ProgramFlags : int64_t {
  /// Host code runs in async tasks.
  HasTasks = 1,
  /// Some kernel uses the result of an atomic.
  AnyAcquires = 2,
};

/// What a host thread does with an async token, value, group or coroutine.
enum TaskEvent : int32_t {
  Create,
  /// Leaves what the thread has waited for with the object.
  Publish,
  /// Has waited for the object.
  Await,
  /// Goes on as the coroutine that was published.
  Resume,
  AddToGroup,
};

} // namespace heddle::abi

/// `permits` has one for each site, all zero.
HEDDLE_EXPORT void heddleCheckBegin(const heddle::abi::Site *sites,
                                    heddle::abi::Permit *permits,
                                    int64_t numSites, const char *strings,
                                    int64_t programFlags);

// Accesses.

/// Returns the address to use, which is a harmless one if `address` is not.
/// `value` points at what a plain store writes, and is null otherwise.
HEDDLE_EXPORT void *heddleCheckAccess(int32_t site, const void *base,
                                      void *address, const void *value,
                                      int32_t isOutside);
/// Comes before an access with an index outside its dimension. `words` holds
/// the indices, then the sizes.
HEDDLE_EXPORT void heddleCheckIndices(int32_t site, const void *base,
                                      int64_t rank, const int64_t *words);
/// A library function is about to read or write all of `view`.
HEDDLE_EXPORT void heddleCheckView(int32_t site, const heddle::abi::View *view);
/// Does a memref.copy.
HEDDLE_EXPORT void heddleCheckCopy(int32_t site, const heddle::abi::View *to,
                                   const heddle::abi::View *from);
/// The next launch may write to the buffer.
HEDDLE_EXPORT void heddleCheckTarget(const void *base);
/// Code that sends no events may now write to the buffer.
HEDDLE_EXPORT void heddleCheckEscape(const void *base);

// Buffers. A `shape` is a View without strides.

/// `scope`, if not null, is the head of the list that the buffer is to join.
HEDDLE_EXPORT void *heddleCheckAllocate(int32_t site,
                                        const heddle::abi::View *shape,
                                        int64_t alignment, void **scope);
/// Returns zero if the buffer is not one of heddleCheckAllocate's.
HEDDLE_EXPORT int32_t heddleCheckDeallocate(int32_t site, const void *base);
HEDDLE_EXPORT void heddleCheckCloseScope(int32_t site, void **scope);
/// For a global, or for workgroup or private memory.
HEDDLE_EXPORT void heddleCheckDeclare(int32_t site,
                                      const heddle::abi::View *shape);
/// Unregisters if the site has Frees.
HEDDLE_EXPORT void heddleCheckRegister(int32_t site,
                                       const heddle::abi::View *view);

// Threads and tasks.

/// Names the collective that the thread meets at next.
HEDDLE_EXPORT void heddleCheckArrive(int32_t site);
HEDDLE_EXPORT void heddleCheckIndexOverflow(int32_t site, int64_t value);
/// `member` is for AddToGroup.
HEDDLE_EXPORT void heddleCheckTask(heddle::abi::TaskEvent event,
                                   const void *object, const void *member);

// These stand in for the host ops of Abi.h, with a site for the `where`.

HEDDLE_EXPORT heddle::abi::Token
heddleCheckLaunch(int32_t site, const heddle::abi::Order *order,
                  heddle::abi::Kernel *kernel,
                  const heddle::abi::LaunchShape *shape,
                  const heddle::abi::Arguments *arguments);
HEDDLE_EXPORT heddle::abi::Token
heddleCheckWait(int32_t site, const heddle::abi::Order *order);
HEDDLE_EXPORT heddle::abi::Token
heddleCheckAlloc(int32_t site, const heddle::abi::Order *order,
                 const heddle::abi::View *view, void **result);
HEDDLE_EXPORT heddle::abi::Token
heddleCheckFree(int32_t site, const heddle::abi::Order *order, void *buffer);
HEDDLE_EXPORT heddle::abi::Token
heddleCheckMemcpy(int32_t site, const heddle::abi::Order *order,
                  const heddle::abi::View *to, const heddle::abi::View *from);
HEDDLE_EXPORT heddle::abi::Token
heddleCheckMemset(int32_t site, const heddle::abi::Order *order,
                  const heddle::abi::View *to, const void *element);

#endif // HEDDLE_RUNTIME_CHECKABI_H
