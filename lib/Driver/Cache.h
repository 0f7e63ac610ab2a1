// Keeps compiled programs between runs.

#ifndef HEDDLE_DRIVER_CACHE_H
#define HEDDLE_DRIVER_CACHE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"

#include <optional>
#include <string>
#include <vector>

namespace heddle {

/// Changes whenever the file does.
std::string identifyFile(const llvm::Twine &path);

/// One entry of the cache, which holds a list of byte strings. The cache is
/// disposable, so any trouble with it is only a miss.
class CacheEntry {
public:
  /// `inputs` are all that affects the contents, beside Heddle's own build.
  explicit CacheEntry(llvm::ArrayRef<llvm::StringRef> inputs);

  std::optional<std::vector<std::string>> load() const;
  void store(llvm::ArrayRef<std::string> contents) const;

private:
  /// Empty if the cache is off.
  llvm::SmallString<128> path;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_CACHE_H
