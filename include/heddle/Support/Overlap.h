// Builds run-time tests of whether memory is shared.

#ifndef HEDDLE_SUPPORT_OVERLAP_H
#define HEDDLE_SUPPORT_OVERLAP_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// On the address of a memref, if it is only compared.
inline constexpr llvm::StringLiteral kComparedAttr = "heddle.compared";

/// Whether the spans of two ranked memrefs have no byte in common.
mlir::Value areDisjoint(CodeBuilder &b, mlir::Value first, mlir::Value second);

/// Whether the strides are sure to give each element a place of its own.
mlir::Value hasDistinctElements(CodeBuilder &b, mlir::Value memref);

} // namespace heddle

#endif // HEDDLE_SUPPORT_OVERLAP_H
