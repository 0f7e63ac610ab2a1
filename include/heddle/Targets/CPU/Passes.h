// The passes of the two CPU engines.

#ifndef HEDDLE_TARGETS_CPU_PASSES_H
#define HEDDLE_TARGETS_CPU_PASSES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Targets/CPU/Passes.h.inc"

/// The vector engine, on one gpu.func.
void buildVectorPipeline(mlir::OpPassManager &pm, int64_t vectorBits);

/// Of the instructions that SLEEF calls by that name.
inline int64_t getVectorBits(llvm::StringRef instructions) {
  return instructions == "avx512f" ? 512 : instructions == "avx2" ? 256 : 128;
}

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_PASSES_H
