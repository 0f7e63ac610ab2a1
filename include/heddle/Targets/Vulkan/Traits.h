// What a Vulkan device can do.

#ifndef HEDDLE_TARGETS_VULKAN_TRAITS_H
#define HEDDLE_TARGETS_VULKAN_TRAITS_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace heddle {

/// Read from a list such as "subgroup=8,no-shaderFloat16". docs/vulkan.md has
/// the words.
class VulkanTraits {
public:
  /// `text` is one that `verify` takes.
  explicit VulkanTraits(llvm::StringRef text) {
    llvm::consumeError(read(text));
  }
  static llvm::Error verify(llvm::StringRef text) {
    return VulkanTraits("").read(text);
  }

  /// For a feature that code may need, by Vulkan's name.
  bool lacks(llvm::StringRef feature) const {
    return words.contains(("no-" + feature).str());
  }
  /// For what code does without, unless it is named.
  bool has(llvm::StringRef word) const { return words.contains(word); }

  int64_t subgroupSize = 32;
  int64_t maxThreads = 1024;
  int64_t maxSharedBytes = 32 << 10;
  int64_t maxPushBytes = 128;
  /// Such as "16x16x8:f16:f16:f32", for MxNxK and the types of A, B and C. If
  /// there is none, any goes.
  std::vector<std::string> products;

private:
  llvm::Error read(llvm::StringRef text);

  llvm::StringSet<> words;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_VULKAN_TRAITS_H
