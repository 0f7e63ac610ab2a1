// How others call a compiled program, and what a built file starts from.
//
// Each field is 64 bits wide.

#ifndef HEDDLE_RUNTIME_CALLABI_H
#define HEDDLE_RUNTIME_CALLABI_H

#include "heddle/Runtime/Abi.h"

namespace heddle::abi {

/// Numbered as in DLPack.
enum class Number : int64_t {
  Signed = 0,
  Unsigned = 1,
  Float = 2,
  Pointer = 3,
  BFloat = 4,
  Complex = 5,
  Bool = 6,
};

inline constexpr int64_t kDynamic = INT64_MIN;

/// The type of an argument or a result.
struct Parameter {
  static constexpr int64_t kScalar = -1, kUnranked = -2;

  /// As MLIR spells it.
  const char *type;
  Number number;
  int64_t elementBytes;
  int64_t rank;
  /// The offset, the sizes and the strides, each a number or kDynamic.
  const int64_t *fields;
  /// It has the identity layout.
  int64_t isDense;
  int64_t isWritten;
};

/// Upstream's descriptor of a ranked memref. The sizes and the strides follow.
struct Descriptor {
  int64_t *getSizes() { return &offset + 1; }

  void *allocated;
  char *aligned;
  int64_t offset;
};

struct UnrankedDescriptor {
  int64_t rank;
  Descriptor *ranked;
};

/// A kernel's arguments come after this many: the grid, the block, and the
/// bytes of dynamic shared memory.
inline constexpr int64_t kNumLaunchArguments = 7;

struct Function {
  const char *name;
  const char *where;
  /// Takes the address of each argument, and then of each result. Null if some
  /// type cannot be passed.
  void (*entry)(void *const *values);
  int64_t numArguments, numResults;
  const Parameter *parameters;
  int64_t isKernel;
};

struct Functions {
  int64_t count;
  const Function *first;
  /// Copies of the program would differ in their variables.
  int64_t hasVariables;
};

/// The whole program, compiled for one kind of device.
struct Variant {
  /// "cpu", "cuda", "hip" or "vulkan".
  const char *target;
  /// For the CPU, the name of an x86-64 level. For Vulkan, a list of the traits
  /// that it needs.
  const char *arch;
  const Functions *functions;
};

/// A function of SLEEF's, which code calls through `*address`.
struct Import {
  const char *name;
  void **address;
};

/// All that `heddle build` puts in a file that runs.
struct Binary {
  /// The best come first.
  int64_t numVariants;
  const Variant *variants;
  int64_t numImports;
  const Import *imports;
  /// The shared library that has the imports.
  const char *library;
  int64_t libraryBytes;
  /// Null at first, and the runtime's to set.
  const Variant *chosen;
};

} // namespace heddle::abi

/// Checks the arguments' sizes and strides, and calls the function. Each memref
/// that it returns is in host memory, whose `allocated` the caller frees.
HEDDLE_EXPORT void heddleEnter(const heddle::abi::Function *function,
                               void *const *values);
/// The same, and waits for all work that the function started. Returns null, or
/// the error that would have ended the process. That lasts until the thread's
/// next error.
HEDDLE_EXPORT const char *heddleInvoke(const heddle::abi::Function *function,
                                       void *const *values);
/// Whether those two would take the arguments.
HEDDLE_EXPORT bool heddleArgumentsFit(const heddle::abi::Function *function,
                                      void *const *values);
/// Waits for what other libraries have queued on a GPU's default stream.
HEDDLE_EXPORT void heddleFollowDefaultStream(heddle::abi::Api api);
/// Waits for all tasks, and all work of the device.
HEDDLE_EXPORT void heddleFinish();
/// Whether to look for a Vulkan GPU. Loading the drivers takes longer than a
/// whole run on the CPU.
HEDDLE_EXPORT bool heddleMayHaveVulkanGpu();

// For built files. Each first picks the variant.

HEDDLE_EXPORT int heddleRunBinary(heddle::abi::Binary *binary);
HEDDLE_EXPORT const char *heddleInvokeBinary(heddle::abi::Binary *binary,
                                             int64_t function,
                                             void *const *values);
/// If `error` is not null, prints it and ends the process.
HEDDLE_EXPORT void heddleExitOnError(const char *error);

#endif // HEDDLE_RUNTIME_CALLABI_H
