// Passes that reshape loops, and turn them into launches.

#ifndef HEDDLE_LOOPS_PASSES_H
#define HEDDLE_LOOPS_PASSES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

/// On a gpu.launch that was a loop nest.
inline constexpr llvm::StringLiteral kOffloadedAttr = "heddle.offloaded";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Loops/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_LOOPS_PASSES_H
