// Copies a thread's code for several threads at once.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_INTERLEAVER_H
#define HEDDLE_TARGETS_CPU_VECTOR_INTERLEAVER_H

#include "BlockCode.h"

namespace heddle {

/// What the id ops give in one thread.
struct ThreadIds {
  Values xyz;
  mlir::Value index, lane;
};

/// The ops at the start of `region` that threads may run in any order. The rest
/// follows a use of memory that the groups of lanes hand on to each other.
llvm::iterator_range<mlir::Block::iterator> getIndependentOps(ThreadsOp region);

/// Emits the code of `region` for each of `threads`, op by op, with one copy of
/// each uniform loop and branch.
void emitInterleaved(CodeBuilder &b, ThreadsOp region,
                     const ShapeAnalysis &blockShapes,
                     llvm::ArrayRef<ThreadIds> threads);

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_VECTOR_INTERLEAVER_H
