// Finds loops in which a thread waits for another by polling memory.

#ifndef HEDDLE_ANALYSIS_POLLING_H
#define HEDDLE_ANALYSIS_POLLING_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

/// Whether the loop's exit depends on reading one address again and again:
/// atomically, or by a plain load in a loop that nothing else could end.
bool isPollingLoop(mlir::scf::WhileOp loop);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_POLLING_H
