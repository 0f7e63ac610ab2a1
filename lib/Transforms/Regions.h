// Reduces the region ops of scf to scf.if, scf.for and scf.while.

#ifndef HEDDLE_TRANSFORMS_REGIONS_H
#define HEDDLE_TRANSFORMS_REGIONS_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Leaves an scf.execute_region that has several blocks.
void simplifyRegionOps(mlir::Operation *root);

} // namespace heddle

#endif // HEDDLE_TRANSFORMS_REGIONS_H
