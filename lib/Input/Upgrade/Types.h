// Reads the little that rules need to know about a type.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_TYPES_H
#define HEDDLE_LIB_INPUT_UPGRADE_TYPES_H

#include "Tree.h"

#include <optional>

namespace heddle::input {

/// How many of `nodes` make up the type that they start with, or 0.
size_t measureType(NodeRange nodes);

/// A memref, tensor or vector type.
struct ShapedType {
  llvm::StringRef keyword;
  /// As written: `4`, `?`, `[4]` or `*`.
  llvm::SmallVector<std::string> sizes;
  std::string element;

  static std::optional<ShapedType> parse(NodeRange type, const Tree &tree);
  /// The type without a layout or memory space.
  std::string str() const;
};

/// The element type of a shaped `type`, or else `type` itself.
std::string getElementType(NodeRange type, const Tree &tree);

/// An `affine_map<(dimensions)[symbols] -> (results)>`.
struct AffineMapSyntax {
  llvm::SmallVector<llvm::StringRef> dimensions;
  llvm::SmallVector<NodeRange> results;

  static std::optional<AffineMapSyntax> parse(NodeRange map, const Tree &tree);
  /// The position of the dimension that `expression` consists of, if it does.
  std::optional<size_t> findDimension(NodeRange expression) const;
};

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_TYPES_H
