// The parts of heddle-instrument.

#ifndef HEDDLE_CHECK_INSTRUMENT_H
#define HEDDLE_CHECK_INSTRUMENT_H

#include "QuietLoads.h"
#include "Sites.h"

namespace heddle {

struct AccessFacts {
  /// Those of all the accesses together.
  int64_t flags;
  Influences influences;
};

/// `number` tells the function from the others.
AccessFacts instrumentAccesses(mlir::Operation *function, int64_t number,
                               const QuietLoads &quiet, SiteTable &sites);
/// Allocations, frees, registrations, copies, and calls that pass memrefs out,
/// among `ops`.
void instrumentBuffers(mlir::FunctionOpInterface function,
                       llvm::ArrayRef<mlir::Operation *> ops, SiteTable &sites,
                       mlir::SymbolTableCollection &symbols);
/// Returns whether there are any.
bool instrumentTasks(mlir::Operation *function);

} // namespace heddle

#endif // HEDDLE_CHECK_INSTRUMENT_H
