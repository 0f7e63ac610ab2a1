// Passes that all GPU targets use.

#ifndef HEDDLE_TARGETS_GPU_PASSES_H
#define HEDDLE_TARGETS_GPU_PASSES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/GPU/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_TARGETS_GPU_PASSES_H
