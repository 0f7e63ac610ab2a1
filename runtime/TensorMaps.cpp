// Checks and keeps TMA's descriptors.

#include "Activity.h"
#include "Device.h"
#include "Diagnostics.h"

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

using namespace heddle;
using namespace heddle::runtime;

/// The rules of cuTensorMapEncodeTiled.
static const char *findProblem(const abi::TensorMap &map) {
  constexpr int64_t kUnit = 16;
  if (reinterpret_cast<uintptr_t>(map.data) % kUnit)
    return "the tensor must start at a multiple of 16 bytes";
  if (static_cast<int64_t>(map.strideBytes[0]) != map.elementBytes)
    return "the tensor's last stride must be 1";
  for (int64_t dim = 0; dim < map.rank; ++dim) {
    if (dim > 0 && map.strideBytes[dim] % kUnit)
      return "the tensor's rows must be a multiple of 16 bytes apart";
    if (map.sizes[dim] == 0 || map.box[dim] == 0 || map.box[dim] > 256)
      return "the tensor must not be empty, and a box's sizes go from 1 to 256";
  }
  int64_t rowBytes = map.box[0] * map.elementBytes;
  if (rowBytes % kUnit || (map.swizzle && rowBytes > kUnit << map.swizzle))
    return "a box's rows must be a multiple of 16 bytes, and fit the swizzle";
  return nullptr;
}

const void *heddleEncodeTensorMap(const char *where, int64_t rank,
                                  const void *memref, int64_t type,
                                  int64_t interleave, int64_t swizzle,
                                  int64_t promotion, int64_t fill,
                                  const int64_t *box) {
  static constexpr std::array kElementBytes = {1, 2, 4, 4, 8, 8, 2,
                                               4, 8, 2, 4, 4, 4};
  if (rank < 1 || rank > abi::TensorMap::kMaxRank || interleave || type < 0 ||
      type >= std::ssize(kElementBytes))
    fail(where, "a tensor map needs 1 to 5 dimensions, and no interleaving");
  // A descriptor: two pointers, the offset, the sizes and the strides.
  const auto *fields = static_cast<const int64_t *>(memref);
  int64_t bytes = kElementBytes[type];
  abi::TensorMap map = {static_cast<char *const *>(memref)[1] +
                            fields[2] * bytes,
                        rank,
                        bytes,
                        type,
                        swizzle,
                        promotion,
                        fill,
                        {},
                        {},
                        {}};
  for (int64_t dim = 0; dim < rank; ++dim) {
    map.sizes[dim] = fields[2 + rank - dim];
    map.strideBytes[dim] = fields[2 + 2 * rank - dim] * bytes;
    map.box[dim] = box[rank - 1 - dim];
  }
  if (const char *problem = findProblem(map))
    fail(where, "%s", problem);

  // No op frees a descriptor, so equal ones share their memory.
  static auto &kept =
      *new std::map<std::string, std::pair<abi::TensorMap, const void *>>;
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  std::string key(reinterpret_cast<const char *>(&map),
                  offsetof(abi::TensorMap, box) + sizeof(map.box));
  auto &[copy, encoded] = kept.try_emplace(key, map, nullptr).first->second;
  Activity activity(where);
  return encoded = currentDevice().encode(copy, encoded);
}
