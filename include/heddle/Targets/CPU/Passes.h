// The passes of the two CPU engines.

#ifndef HEDDLE_TARGETS_CPU_PASSES_H
#define HEDDLE_TARGETS_CPU_PASSES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/CPU/Passes.h.inc"

/// The vector engine, on one gpu.func.
void buildVectorPipeline(mlir::OpPassManager &pm);

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_PASSES_H
