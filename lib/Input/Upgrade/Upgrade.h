// Respells the MLIR text of older releases as today's.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_UPGRADE_H
#define HEDDLE_LIB_INPUT_UPGRADE_UPGRADE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace heddle::input {

struct UpgradedText {
  /// A token of `text`, and the range of the original that it stands for.
  struct Span {
    size_t offset, size;
    size_t originalOffset, originalSize;
  };

  std::string text;
  /// In order of offset.
  std::vector<Span> spans;
  /// False if only affine-map layouts changed. Most ops still take those, so
  /// they do not show that a program is old.
  bool hadOldSyntax = true;

  /// Maps an offset in `text` to one in the original.
  size_t getOriginalOffset(size_t offset) const;
};

/// Returns nothing if `text` has no old spelling. It need not be well formed,
/// but must have passed `findExcessiveNesting`.
std::optional<UpgradedText> upgradeText(llvm::StringRef text);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_UPGRADE_H
