// Checks and keeps the arguments of host ops.

#include "Arguments.h"

#include "Activity.h"
#include "Diagnostics.h"
#include "Strided.h"

#include <cstring>

namespace heddle::runtime {

using std::to_string;

std::vector<char>
relocate(const abi::Arguments &arguments,
         const std::function<uintptr_t(const abi::View &)> &getDistance) {
  const auto *first = static_cast<const char *>(arguments.data);
  std::vector<char> bytes(first, first + arguments.bytes);
  for (int64_t i = 0; i < arguments.numBuffers; ++i) {
    const abi::View &buffer = *arguments.buffers[i];
    uintptr_t distance =
        !buffer.data || getExtent(buffer).isEmpty() ? 0 : getDistance(buffer);
    if (distance == 0)
      continue;
    if (arguments.pointerOffsets[i] < 0)
      fail(Activity::current.where,
           "this GPU has its own addresses for the host's memory, so it cannot "
           "take an unranked memref there");
    uintptr_t pointer = 0;
    std::memcpy(&pointer, &bytes[arguments.pointerOffsets[i]], sizeof(pointer));
    pointer += distance;
    std::memcpy(&bytes[arguments.pointerOffsets[i]], &pointer, sizeof(pointer));
  }
  return bytes;
}

std::span<const int64_t> sizesOf(const abi::View &view) {
  return {view.sizes, static_cast<size_t>(view.rank)};
}

std::string spell(std::span<const int64_t> sizes) {
  std::string text;
  for (int64_t size : sizes)
    text += (text.empty() ? "" : "x") + to_string(size);
  return text.empty() ? "rank 0" : text;
}

static bool allWithin(const int64_t (&sizes)[3], int64_t least, int64_t most) {
  return std::min({sizes[0], sizes[1], sizes[2]}) >= least &&
         std::max({sizes[0], sizes[1], sizes[2]}) <= most;
}

std::optional<std::string> findLaunchProblem(const abi::LaunchShape &shape) {
  const auto &[grid, block, cluster, sharedBytes] = shape;
  if (!allWithin(block, 1, abi::kMaxBlockThreads) ||
      block[0] * block[1] * block[2] > abi::kMaxBlockThreads)
    return "blocks of " + spell(block) +
           " threads, but a block must have 1 to " +
           to_string(abi::kMaxBlockThreads) + " threads";
  if (!allWithin(grid, 0, abi::kMaxGridDim))
    return "a grid of " + spell(grid) + " blocks, but each size must be 0 to " +
           to_string(abi::kMaxGridDim);
  if (int64_t blocks;
      __builtin_mul_overflow(grid[0] * grid[1], grid[2], &blocks))
    return "a grid of " + spell(grid) +
           " blocks, whose number overflows 64 bits";
  for (int i = 0; i < 3; ++i)
    if (cluster[i] != 1 && (cluster[i] < 1 || grid[i] % cluster[i] != 0))
      return "a grid of " + spell(grid) +
             " blocks, which does not divide into clusters of " +
             spell(cluster);
  if (sharedBytes < 0 || sharedBytes > abi::kMaxWorkgroupBytes)
    return to_string(sharedBytes) +
           " bytes of dynamic shared memory, but the size must be 0 to " +
           to_string(abi::kMaxWorkgroupBytes);
  return std::nullopt;
}

std::optional<std::string> findGpuShapeProblem(const abi::LaunchShape &shape) {
  if (std::max(shape.grid[1], shape.grid[2]) > abi::kMaxGpuGridYZ)
    return "a grid of " + spell(shape.grid) +
           " blocks, but y and z must be at most " +
           to_string(abi::kMaxGpuGridYZ);
  if (shape.block[2] > abi::kMaxGpuBlockZ)
    return "blocks of " + spell(shape.block) +
           " threads, but z must be at most " + to_string(abi::kMaxGpuBlockZ);
  return std::nullopt;
}

std::optional<std::string> findCopyProblem(const abi::View &to,
                                           const abi::View &from) {
  if (!std::ranges::equal(sizesOf(to), sizesOf(from)))
    return "cannot copy a memref of " + spell(sizesOf(from)) +
           " elements to one of " + spell(sizesOf(to));
  if (to.elementBytes != from.elementBytes)
    return "cannot copy elements of " + to_string(from.elementBytes) +
           " bytes to elements of " + to_string(to.elementBytes);
  return std::nullopt;
}

void checkSizes(const char *where, const abi::View &view) {
  if (std::ranges::any_of(sizesOf(view), [](int64_t n) { return n < 0; }))
    fail(where, "a memref of %s elements has a negative size",
         spell(sizesOf(view)).c_str());
}

int64_t getDenseBytes(const char *where, const abi::View &view) {
  checkSizes(where, view);
  if (std::ranges::count(sizesOf(view), 0))
    return 0;
  int64_t bytes = view.elementBytes;
  for (int64_t size : sizesOf(view))
    if (__builtin_mul_overflow(bytes, size, &bytes))
      fail(where, "cannot allocate %s elements: the size overflows 64 bits",
           spell(sizesOf(view)).c_str());
  return bytes;
}

} // namespace heddle::runtime
