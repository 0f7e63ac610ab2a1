// Which values structured control flow passes to which.

#ifndef HEDDLE_ANALYSIS_PASSEDVALUES_H
#define HEDDLE_ANALYSIS_PASSEDVALUES_H

#include "heddle/Support/Upstream.h"

namespace heddle {

/// The operands that each result and region argument in `root` can get.
/// Upstream's getControlFlowPredecessors misreads the arguments of scf.for.
inline mlir::RegionBranchInverseSuccessorMapping
findPassedValues(mlir::Operation *root) {
  mlir::RegionBranchInverseSuccessorMapping all;
  root->walk([&](mlir::RegionBranchOpInterface op) {
    // This call replaces what its argument holds.
    mlir::RegionBranchInverseSuccessorMapping own;
    op.getSuccessorInputOperandMapping(own);
    all.insert_range(own);
  });
  return all;
}

} // namespace heddle

#endif // HEDDLE_ANALYSIS_PASSEDVALUES_H
