// Checks and keeps the arguments of host ops.

#ifndef HEDDLE_RUNTIME_ARGUMENTS_H
#define HEDDLE_RUNTIME_ARGUMENTS_H

#include "heddle/Runtime/Abi.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heddle::runtime {

/// A copy of a view's description, which outlives the call that passed it.
class SavedView {
public:
  explicit SavedView(const abi::View &view)
      : data(view.data), elementBytes(view.elementBytes),
        sizes(view.sizes, view.sizes + view.rank),
        strides(view.strides, view.strides + view.rank), base(view.base) {}

  abi::View get() const {
    return {data,         elementBytes,   std::ssize(sizes),
            sizes.data(), strides.data(), base};
  }

private:
  void *data;
  int64_t elementBytes;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  const void *base;
};

/// A copy of some bytes, aligned for any vector that they hold.
class SavedBytes {
public:
  SavedBytes(const void *source, int64_t bytes)
      : lines(bytes / sizeof(Line) + 1) {
    std::copy_n(static_cast<const char *>(source), bytes,
                reinterpret_cast<char *>(lines.data()));
  }

  const void *get() const { return lines.data(); }

private:
  struct alignas(abi::kBufferAlignment) Line {
    char bytes[abi::kBufferAlignment];
  };
  std::vector<Line> lines;
};

/// The bytes of `arguments`, for a device whose address of each buffer is the
/// host's plus what `getDistance` gives.
std::vector<char>
relocate(const abi::Arguments &arguments,
         const std::function<uintptr_t(const abi::View &)> &getDistance);

std::span<const int64_t> sizesOf(const abi::View &view);
/// Spells sizes as "4x8x2".
[[gnu::cold]] std::string spell(std::span<const int64_t> sizes);

/// Why the CPU cannot run the launch, to follow "kernel 'k' is launched with".
std::optional<std::string> findLaunchProblem(const abi::LaunchShape &shape);
/// The same, for the sizes that only GPUs refuse.
std::optional<std::string> findGpuShapeProblem(const abi::LaunchShape &shape);
/// Why the sizes do not allow the copy.
std::optional<std::string> findCopyProblem(const abi::View &to,
                                           const abi::View &from);

/// These end the run at `where` on a negative size, or one that overflows.
void checkSizes(const char *where, const abi::View &view);
int64_t getDenseBytes(const char *where, const abi::View &view);

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_ARGUMENTS_H
