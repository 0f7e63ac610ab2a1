// Finds text that nests too deeply for a recursive parser, or expands too far.

#ifndef HEDDLE_LIB_INPUT_NESTING_H
#define HEDDLE_LIB_INPUT_NESTING_H

#include "mlir/IR/Operation.h"

#include <optional>

namespace heddle::input {

constexpr unsigned kMaxNesting = 1000;

struct Excess {
  size_t offset;
  std::string message;
};

/// For the regions of what was bytecode.
llvm::LogicalResult verifyNesting(mlir::Operation *root);

/// Finds the first token that is more than `kMaxNesting` levels
/// deep. Brackets count as levels, and so do the operators of an affine
/// expression and the levels behind an alias, since MLIR recurses on them too.
std::optional<Excess> findExcessiveNesting(llvm::StringRef text);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_NESTING_H
