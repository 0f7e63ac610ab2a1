// The parts of heddle-expand-compound-ops, by family of op.

#ifndef HEDDLE_TRANSFORMS_EXPANSIONS_H
#define HEDDLE_TRANSFORMS_EXPANSIONS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

void populateScalarExpansions(mlir::RewritePatternSet &patterns);
void populateVectorExpansions(mlir::RewritePatternSet &patterns);

/// These run after the patterns, which can make such ops. Each leaves alone an
/// op that it has no rule for.
void expandScalarOp(mlir::Operation *op);
void expandVectorOp(mlir::Operation *op);
void expandMemoryOp(mlir::Operation *op);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_EXPANSIONS_H
