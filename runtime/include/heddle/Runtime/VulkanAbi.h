// The contract between SPIR-V kernels and whatever launches them.

#ifndef HEDDLE_RUNTIME_VULKANABI_H
#define HEDDLE_RUNTIME_VULKANABI_H

#include <cstdint>

namespace heddle::vulkan {

/// A kernel's push constants start with this. Its parameters follow, or their
/// address if the two would not fit.
struct Header {
  /// The address of a Log, or 0 to drop all messages.
  uint64_t log;
  /// Copied into each message.
  uint32_t kernel;
  uint32_t dynamicSharedBytes;
  /// A grid may take several dispatches, each from its own first block.
  uint32_t grid[3], firstBlock[3];
  /// A workgroup is one row of as many threads.
  uint16_t block[3];
};

/// Among a kernel's abi::KernelFlags: it takes that address.
inline constexpr int64_t kSpillsParameters = 256;

/// The specialisation constant for that number, in a kernel that lacks it.
inline constexpr uint32_t kThreadsConstant = 0;

struct Message {
  uint32_t kernel;
  /// Where in its image's messages some strings start. For a printf they are
  /// the format and the arguments' kinds, and for a failure its place, its
  /// origin and its message.
  uint32_t text;
};

/// The kinds of a printf's arguments, which follow its Message unpadded.
enum Kind : char { Int32 = 'i', Int64 = 'l', Float = 'f', Double = 'd' };

struct Failure {
  Message message;
  uint32_t block[3], thread[3];
};

/// Each count is of the words that threads have asked for. What did not fit is
/// not written.
struct Log {
  static constexpr uint32_t kMaxFailures = 64;
  static constexpr uint32_t kMaxPrintWords = 1 << 22;

  uint32_t failureWords, printWords;
  Failure failures[kMaxFailures];
  uint32_t prints[kMaxPrintWords];
};

} // namespace heddle::vulkan

#endif // HEDDLE_RUNTIME_VULKANABI_H
