// Finds whether a buffer is only read.

#ifndef HEDDLE_ANALYSIS_WRITES_H
#define HEDDLE_ANALYSIS_WRITES_H

#include "mlir/IR/Value.h"

namespace heddle {

/// False only if nothing writes or frees through `memref` or a view of it, in
/// its function or in those that it is passed to.
bool mayBeWritten(mlir::Value memref);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_WRITES_H
