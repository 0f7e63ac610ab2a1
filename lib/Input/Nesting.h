// Finds text that nests too deeply for a recursive parser.

#ifndef HEDDLE_LIB_INPUT_NESTING_H
#define HEDDLE_LIB_INPUT_NESTING_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace heddle::input {

constexpr unsigned kMaxNesting = 1000;

/// Returns the offset of the first token that is more than `kMaxNesting` levels
/// deep. Brackets count as levels, and so do the operators of an affine
/// expression and the levels behind an alias, since MLIR recurses on them too.
std::optional<size_t> findExcessiveNesting(llvm::StringRef text);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_NESTING_H
